"""The two BART systems, which differ only in their settings (sections 4.3 and 7.1 of the paper)."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from transformers import BartForConditionalGeneration

from engine.bart import Bart
from engine.beam_search import Decoding, batch_size, beam_search
from engine.checkpoints import Checkpoint
from engine.retrieval import Context, Retriever
from engine.runtime import Runtime
from engine.systems import Draft, Request, Settings
from readers.sentences import split_sentences


@cache
def load_bart(checkpoint: Checkpoint, runtime: Runtime) -> Bart:
    return Bart(BartForConditionalGeneration.from_pretrained(checkpoint.folder()), runtime)


class AbstractiveWriter:
    def __init__(self, settings: Settings, runtime: Runtime, cache_dir: Path) -> None:
        checkpoint = Checkpoint.named_in(settings)
        self._settings = settings
        self.retriever = Retriever(settings["retriever"], runtime, cache_dir)
        self._tokenizer = checkpoint.tokenizer()
        self._bart = load_bart(checkpoint, runtime)
        self.batch_size = batch_size(self._bart)
        self._provenance = runtime.provenance()

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        decoding, size = Decoding(**self._settings["decoding"]), self.batch_size
        for start in range(0, len(requests), size):
            contexts = [self.retriever.retrieve(request) for request in requests[start : start + size]]
            outputs = beam_search(self._bart, [self.source(context) for context in contexts], decoding)
            for index, (context, tokens) in enumerate(zip(contexts, outputs, strict=True), start):
                lines = split_sentences(" ".join(self._tokenizer.decode(tokens).split()))
                yield index, Draft("\n".join(lines), context.provenance() | self._provenance)

    def source(self, context: Context) -> list[int]:
        """Return the tokens of `<s>title</s>keywords</s>context</s>`, or of the parts this system sees.

        The paper adds two separator tokens, which a model that was not fine-tuned would not know.
        """
        parts = {
            "title": context.title,
            "keywords": ", ".join(context.keywords),
            "context": " ".join(hit.passage.text for hit in context.hits),
        }
        end = self._bart.config.eos_token_id
        tokens = [self._bart.config.bos_token_id]
        for name in self._settings["inputs"]:
            tokens += [*self._tokenizer.encode(parts[name], add_special_tokens=False).ids, end]
        return [*tokens[:-1][: self._settings["max_input_tokens"] - 1], end]
