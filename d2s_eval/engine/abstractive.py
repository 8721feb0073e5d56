"""The BART systems, which differ only in their settings and weights (sections 4.3 and 7.1 of the paper)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from transformers import BartConfig

from d2s_eval.engine.bart import load_bart
from d2s_eval.engine.beam_search import Decoding, batch_size, beam_search
from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.lines import as_lines, sentences_of, unindented
from d2s_eval.engine.retrieval import Context, Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import BartSettings
from d2s_eval.engine.systems import Draft, Request
from d2s_eval.engine.trained import TrainedWeights

NEW_SEPARATORS = 2  # The paper's [SEP1] and [SEP2].


class Format:
    """A slide and its context as tokens, and back."""

    def __init__(self, settings: BartSettings) -> None:
        checkpoint = Checkpoint.named_in(settings)
        config: Any = BartConfig.from_pretrained(checkpoint.folder())
        self._settings, self._tokenizer = settings, checkpoint.tokenizer()
        self._start, self._end = config.bos_token_id, config.eos_token_id
        self._separators = {
            part: config.vocab_size + number if settings.get("new_tokens") else self._end
            for number, part in enumerate(("title", "keywords"))
        }

    def source(self, context: Context) -> list[int]:
        """Return the tokens of `<s>title[SEP1]keywords[SEP2]context</s>`, or of the parts this system sees.

        A model that has not learnt the two separators gets `</s>` for both.
        """
        parts = context.parts()
        tokens: list[int] = []
        for name in self._settings["inputs"]:
            tokens += [*self._encode(parts[name]), self._separators.get(name, self._end)]
        return self._framed(tokens[:-1], self._settings["max_input_tokens"])

    def target(self, lines: Sequence[str]) -> list[int]:
        # After a space, a line's first word has the token that it has in the source, and so can be copied.
        return self._framed(self._encode("\n ".join(lines)), self._settings["decoding"]["max_length"] - 1)

    def text(self, tokens: list[int]) -> str:
        """Return the slide's lines, without a last sentence that the length limit has cut short."""
        text = as_lines(unindented(self._tokenizer.decode(tokens)))
        if len(tokens) < self._settings["decoding"]["max_length"] or text.endswith((".", "?", "!")):
            return text
        *lines, last = text.split("\n")
        return "\n".join([*lines, " ".join(sentences_of(last)[:-1])]).strip() or text

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _framed(self, tokens: list[int], limit: int) -> list[int]:
        return [self._start, *tokens[: limit - 2], self._end]


class AbstractiveWriter:
    def __init__(self, settings: BartSettings, runtime: Runtime, cache_dir: Path) -> None:
        weights = TrainedWeights.named_in(settings, cache_dir)
        self.retriever = Retriever(settings["retriever"], runtime, cache_dir)
        self.format = Format(settings)
        self._decoding = Decoding(**settings["decoding"])
        self._bart = load_bart(Checkpoint.named_in(settings), runtime, settings.get("new_tokens", 0), weights)
        self.batch_size = batch_size(self._bart)
        self._provenance = runtime.provenance()

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        for start, contexts in self.retriever.in_batches(requests, self.batch_size):
            outputs = beam_search(self._bart, list(map(self.format.source, contexts)), self._decoding)
            for index, (context, tokens) in enumerate(zip(contexts, outputs, strict=True), start):
                yield index, Draft(self.format.text(tokens), context.provenance() | self._provenance)
