"""The types of the built-in writers' settings. Imports no torch.

They are plain dictionaries, since a version stores its settings as JSON and is known by their hash. Renaming
a key would therefore make a new version of every system that has it.
"""

from typing import Literal, NotRequired, TypedDict


class CheckpointSettings(TypedDict):
    model: str  # A Hugging Face repository, or a folder.
    revision: str | None  # The repository's commit. None for a folder.


class WeightsSettings(TypedDict):
    weights_sha256: NotRequired[str]  # Absent until the model is trained.


class EncoderSettings(CheckpointSettings):
    max_input_tokens: int


class RetrieverSettings(TypedDict):
    method: str
    top_k: int
    passage_sentences: int


class DenseRetrieverSettings(RetrieverSettings, EncoderSettings, WeightsSettings):
    alpha: float  # The weight of a passage's text against that of its heading.


class DecodingSettings(TypedDict):
    """Beam search's options, named as in transformers."""

    num_beams: int
    no_repeat_ngram_size: int
    min_length: int
    max_length: int
    length_penalty: float


class SystemSettings(TypedDict):
    system: str  # A key of `installed_systems()` or of `KINDS`.


class RetrievingSettings(SystemSettings):
    retriever: RetrieverSettings | DenseRetrieverSettings


class BartSettings(RetrievingSettings, EncoderSettings, WeightsSettings):
    inputs: list[str]  # The parts of the context that it sees, in order.
    decoding: DecodingSettings
    new_tokens: NotRequired[int]  # How many separators training added to the vocabulary.


class ExtractiveSettings(RetrievingSettings, EncoderSettings, WeightsSettings):
    sentences: int  # How many it picks.


class DeckWriterSettings(SystemSettings, EncoderSettings, WeightsSettings):
    reads_deck: bool


class Seq2SeqSettings(RetrievingSettings, EncoderSettings):
    prompt: str
    decoding: DecodingSettings
    contents: str  # A repository's commit, or the hash of a folder's weights.
    configuration: NotRequired[str]  # The hash of a folder's tokenizer and generation config.


class ChatOptions(TypedDict):
    temperature: float
    seed: int
    max_tokens: int


class ChatSettings(RetrievingSettings):
    endpoint: str  # A name, which chooses the environment variables that hold its address and key.
    model: str
    prompt: str
    options: ChatOptions


class SummarySettings(SystemSettings):
    task: Literal["summary"]
    words: int  # The summary's budget.


class ExtractorSettings(SummarySettings, WeightsSettings):
    reads_standing: bool  # Whether it adds the features of `summaries.sentence_features`.


class FeatureExtractorSettings(ExtractorSettings, EncoderSettings):
    """An extractor that adds sentence features, and so needs an encoder."""
