"""Training attention-extractor on papers and their abstracts."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from d2s_eval.engine.files import written_whole
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import ExtractorSettings
from d2s_eval.engine.summaries.body import body_of
from d2s_eval.engine.summaries.inputs import Input, InputReader
from d2s_eval.engine.summaries.lexicon import UNKNOWN, Lexicon
from d2s_eval.engine.summaries.network import WORD_WIDTH, AttentionNetwork
from d2s_eval.engine.systems import Unavailable
from d2s_eval.engine.training.loop import Trainer
from d2s_eval.engine.training.pseudo_labels import PseudoLabeller
from d2s_eval.engine.training.recipes import Recipe
from d2s_eval.readers.documents import Talk

LOSS_WEIGHTS = {False: 0.2, True: 0.8}
# Adam moves every weight alike, so these few inputs must be wide to count within a few hundred steps.
FEATURE_SPREAD = 12


class Example(NamedTuple):
    input: Input
    belongs: bool


class SummariserTrainer(Trainer[Example]):
    def __init__(
        self, settings: ExtractorSettings, recipe: Recipe, runtime: Runtime, cache_dir: Path, folder: Path
    ) -> None:
        if find_spec("gensim") is None:
            raise Unavailable(
                f"Training {settings['system']} needs gensim, which is not installed: it has no wheels for "
                "Python 3.14. Train it on a worker with Python 3.11 to 3.13. Trained weights run without gensim."
            )
        reads_features = bool(recipe.options["reads_standing"])
        self.settings = {"reads_standing": reads_features}
        self._reader_of = partial(
            InputReader,
            settings=settings | {"reads_standing": reads_features},
            runtime=runtime,
            cache_dir=cache_dir,
        )
        self._options, self._device = recipe.options, runtime.device
        self._pretrained = folder / "words" / "pretrained.safetensors"
        self._seed = torch.initial_seed()
        self._random = Random(self._seed)

    def survey(self, train: Sequence[Talk]) -> None:
        bodies = [[sentence.text for sentence in body_of(talk.paper)] for talk in train]
        self._labeller = PseudoLabeller(
            (text for body in bodies for text in body), self._options["threshold"]
        )
        if not self._pretrained.exists():
            lexicon = Lexicon.learn(
                [" ".join(body) for body in bodies], int(self._options["topics"]), self._seed
            )
            with written_whole(self._pretrained) as unfinished:
                save_file(lexicon.weights() | {"vectors": self._word_vectors(lexicon, bodies)}, unfinished)
        pretrained = load_file(self._pretrained)
        self._lexicon = Lexicon.from_weights(pretrained)
        self._reader = self._reader_of(self._lexicon)
        self._network = AttentionNetwork(len(self._lexicon.words), len(self._lexicon.topics))
        self._network.embed_words.load_state_dict({"weight": pretrained["vectors"]})
        self.model = self._network.to(self._device)

    def _word_vectors(self, lexicon: Lexicon, bodies: list[list[str]]) -> Tensor:
        from gensim.models import Word2Vec

        # As words, since gensim takes a number for a place in its own order. The first ensures an unknown one.
        numbered = [[UNKNOWN], *(lexicon.ids(text) for body in bodies for text in body)]
        sentences = [[lexicon.words[number] for number in sentence] for sentence in numbered]
        model = Word2Vec(
            sentences,
            vector_size=WORD_WIDTH,
            min_count=1,
            epochs=int(self._options["word2vec_epochs"]),
            seed=self._seed,
            workers=1,  # With more, the seed would not decide the result.
        )
        return torch.from_numpy(model.wv[lexicon.words])

    def examples(self, talk: Talk) -> list[Example]:
        if not (body := body_of(talk.paper)):
            return []
        inputs = self._reader.read(body, talk.paper.title)
        labels = self._labeller.label([each.text for each in body], talk.paper.abstract, self._random)
        return [Example(inputs[place], belongs) for place, belongs in labels.items()]

    def start(self, train: Sequence[Example]) -> None:
        features = torch.stack([example.input.features for example in train])
        self._network.centre.copy_(features.mean(0))
        self._network.scale.copy_(FEATURE_SPREAD / features.std(0, correction=0).clamp_min(0.05))
        self.findings = {
            "positives": sum(example.belongs for example in train),
            "vocabulary": len(self._lexicon.words),
        }

    def loss(self, batch: Sequence[Example]) -> Tensor:
        logits, _ = self._network.forward([each.input for each in batch])
        wanted = logits.new_tensor([each.belongs for each in batch])
        return binary_cross_entropy_with_logits(
            logits, wanted, logits.new_tensor([LOSS_WEIGHTS[each.belongs] for each in batch])
        )

    def weights(self) -> dict[str, Tensor]:
        return self._network.state_dict() | self._lexicon.weights()
