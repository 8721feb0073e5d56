"""Finding a pretrained model's files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer
from transformers.utils import logging

from engine.systems import Settings

# Loading reports unused heads and draws a progress bar, neither of which tells a user anything.
logging.set_verbosity_error()  # type: ignore[no-untyped-call]
logging.disable_progress_bar()  # type: ignore[no-untyped-call]


@dataclass(frozen=True)
class Checkpoint:
    """A Hugging Face repository at a commit or, with no revision, a folder."""

    model: str
    revision: str | None

    @classmethod
    def named_in(cls, settings: Settings) -> Self:
        return cls(settings["model"], settings["revision"])

    def folder(self) -> Path:
        if self.revision is None:
            return Path(self.model)
        files = [self._fetch(name) for name in ("config.json", "tokenizer.json", "model.safetensors")]
        return files[0].parent

    def _fetch(self, name: str) -> Path:
        # Even with the file cached, `hf_hub_download` and `from_pretrained` may make a request.
        cached = try_to_load_from_cache(self.model, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(self.model, name, revision=self.revision))

    def tokenizer(self) -> Tokenizer:
        tokenizer: Tokenizer = Tokenizer.from_file(str(self.folder() / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # Papers do mention "</s>" and "[SEP]", and mean the text.
        return tokenizer
