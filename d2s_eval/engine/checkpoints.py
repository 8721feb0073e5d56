"""Finding a pretrained model's files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache
from huggingface_hub.constants import HF_HUB_CACHE
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils import logging as hub_logging
from tokenizers import Tokenizer
from transformers import AutoTokenizer
from transformers.utils import logging

from d2s_eval.engine.files import file_sha256, sha256
from d2s_eval.engine.settings import CheckpointSettings
from d2s_eval.engine.systems import Unavailable

# Loading reports unused heads and draws a progress bar, neither of which tells a user anything.
logging.set_verbosity_error()  # type: ignore[no-untyped-call]
logging.disable_progress_bar()  # type: ignore[no-untyped-call]
# With no network, the hub logs each of its retries. `_not_downloaded` says the same once.
hub_logging.set_verbosity_error()  # type: ignore[no-untyped-call]

_USUAL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # transformers loads only tensors from the second.
_CONFIGURATION = (
    "generation_config.json",
    "tokenizer*",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab*",
    "merges.txt",
    "*.model",
)


@dataclass(frozen=True)
class Checkpoint:
    """A Hugging Face repository at a commit or, with no revision, a folder."""

    model: str
    revision: str | None

    @classmethod
    def named_in(cls, settings: CheckpointSettings) -> Self:
        return cls(settings["model"], settings["revision"])

    @classmethod
    def pinned(cls, model: str) -> Self:
        """Pin a repository to its newest commit. A folder has no revision."""
        if Path(model).is_dir():
            return cls(model, None)
        try:
            return cls(model, Path(hf_hub_download(model, "config.json")).parent.name)
        except LocalEntryNotFoundError as error:
            raise _not_downloaded(model, error) from None
        except (OSError, ValueError) as error:
            raise Unavailable(
                f"{model} is neither a checkpoint's folder nor a model that can be downloaded."
            ) from error

    def folder(self) -> Path:
        if self.revision is None:
            return Path(self.model)
        # Even with every file cached, `snapshot_download` and `from_pretrained` may make a request.
        cached = [try_to_load_from_cache(self.model, name, revision=self.revision) for name in _USUAL_FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        for weights in _WEIGHTS:
            patterns = ["*.json", "*.txt", "*.model", weights]
            try:
                folder = Path(snapshot_download(self.model, revision=self.revision, allow_patterns=patterns))
            except Exception as error:  # The hub's client passes on errors from several libraries.
                raise _not_downloaded(self.model, error) from None
            if any(folder.glob(weights)):
                return folder
        raise _not_downloaded(self.model, FileNotFoundError("no weights were found"))

    def hashes(self) -> dict[str, str]:
        """Return what pins a folder, as a commit pins a repository."""
        if self.revision:
            return {"contents": self.revision}
        return {
            "contents": self._hash("config.json", *_WEIGHTS),
            "configuration": self._hash(*_CONFIGURATION),
        }

    def _hash(self, *patterns: str) -> str:
        files = sorted(
            {path for pattern in patterns for path in self.folder().glob(pattern) if path.is_file()}
        )
        return sha256("".join(map(file_sha256, files)).encode())

    def tokenizer(self) -> Tokenizer:
        folder = self.folder()
        tokenizer: Tokenizer = (
            Tokenizer.from_file(str(folder / "tokenizer.json"))
            if (folder / "tokenizer.json").exists()
            else AutoTokenizer.from_pretrained(folder).backend_tokenizer
        )
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # Papers do mention "</s>" and "[SEP]", and mean the text.
        return tokenizer


def _not_downloaded(model: str, error: Exception) -> Unavailable:
    return Unavailable(
        f"The model {model} is not on this machine, and could not be downloaded ({type(error).__name__}). "
        f"Check the network, the free disk space and that HF_HUB_OFFLINE is not set, or copy the model's folder "
        f"into {HF_HUB_CACHE} from a machine that has it. Then try again."
    )
