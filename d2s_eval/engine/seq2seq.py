"""Any Hugging Face sequence-to-sequence checkpoint, through transformers' own `generate`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModelForSeq2SeqLM

from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.lines import as_lines, unindented
from d2s_eval.engine.prompts import prompt_for
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import Seq2SeqSettings
from d2s_eval.engine.systems import Draft, Request, Settings, Unavailable

# A checkpoint's generation_config.json may set these, and each would win over our lengths or our one answer.
_OVERRULED = {
    "max_new_tokens": None,
    "min_new_tokens": None,
    "max_time": None,
    "exponential_decay_length_penalty": None,
    "stop_strings": None,
    "do_sample": False,
    "num_return_sequences": 1,
    "return_dict_in_generate": False,
}


def describe_checkpoint(model: str) -> Settings:
    """Return the settings that pin a checkpoint. Raise ValueError if it is not sequence-to-sequence."""
    checkpoint = Checkpoint.pinned(model)
    config = AutoConfig.from_pretrained(
        checkpoint.model, revision=checkpoint.revision, trust_remote_code=False
    )
    if not config.is_encoder_decoder:
        raise ValueError(f"it is a {config.model_type} model, not a sequence-to-sequence one")
    return asdict(checkpoint) | checkpoint.hashes()


class Seq2SeqWriter:
    def __init__(self, settings: Seq2SeqSettings, runtime: Runtime, cache_dir: Path) -> None:
        checkpoint = Checkpoint.named_in(settings)
        # A version is held to the hashes that it was added with. Older ones have only "contents".
        if any(settings.get(name, found) != found for name, found in checkpoint.hashes().items()):
            raise Unavailable(
                f"{checkpoint.model} has changed or is not here. Add it again, as a new version."
            )
        self._settings = settings
        self._runtime = runtime.exact()  # Some families, such as T5, overflow in less.
        self._retriever = Retriever(settings["retriever"], runtime, cache_dir)
        self._model = AutoModelForSeq2SeqLM.from_pretrained(checkpoint.folder(), trust_remote_code=False)
        self._runtime.prepare(self._model)
        limit: int = settings["max_input_tokens"]
        self._tokenizer = checkpoint.tokenizer()
        self._tokenizer.enable_truncation(
            min(limit, getattr(self._model.config, "max_position_embeddings", limit))
        )
        self.batch_size = 4 if runtime.device.type == "cpu" else 16

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        for start, contexts in self._retriever.in_batches(requests, self.batch_size):
            prompts = [prompt_for(self._settings["prompt"], context) for context in contexts]
            rows = [
                torch.tensor(self._tokenizer.encode(prompt).ids, device=self._runtime.device)
                for prompt in prompts
            ]
            outputs = self._model.generate(
                pad_sequence(rows, batch_first=True),
                attention_mask=pad_sequence([torch.ones_like(row) for row in rows], batch_first=True),
                **_OVERRULED,
                **self._settings["decoding"],
            )
            for index, (context, tokens) in enumerate(zip(contexts, outputs.tolist(), strict=True), start):
                text = as_lines(unindented(self._tokenizer.decode(tokens)))
                yield index, Draft(text, context.provenance() | self._runtime.provenance())
