"""The names that people give to the columns of a table of outputs."""

import re

from d2s_eval.readers.tables.headers import fold

OUTPUT_NAMES = (
    *("output", "system output", "model output", "summary", "generated summary", "prediction"),
    *("generation", "generated", "generated text", "hypothesis", "candidate", "response", "decoded"),
    *(
        "completion",
        "model response",
        "model answer",
        "predicted",
        "predict",
        "pred",
        "hyp",
        "mt",
        "out",
        "resps",
    ),
    *(
        "outputs",
        "predictions",
        "responses",
        "completions",
        "generations",
        "hypotheses",
        "summaries",
        "reply",
    ),
)
PROMPT_NAMES = (
    *("prompt", "question", "instruction", "query", "user prompt", "question text", "turns"),
    *("problem", "prompts", "questions", "instructions"),
)
# For each role, the column names that mean it, the likeliest first.
SYNONYMS = {
    "item": (
        *(
            "item",
            "item id",
            "custom id",
            "slide",
            "slide id",
            "example id",
            "sample id",
            "instance id",
            "doc id",
        ),
        *("document id", "article id", "source id", "id", "uid", "key", "idx", "index"),
        *("question id", "prompt id", "qid", "segment id", "seg id"),
    ),
    "system": (
        "system",
        "system name",
        "system id",
        "model",
        "model name",
        "model id",
        "method",
        "generator",
    ),
    "text": ("text", *OUTPUT_NAMES),
    "paper": ("paper", "paper id"),
    "title": ("title", "slide title", "headline", *PROMPT_NAMES),
    "source": (
        *("source", "source text", "source document", "article", "article text", "document", "full text"),
        *("doc", "input", "input text", "src", "context", "passage", "story", "body"),
        *("in", "inputs", "sources", "dialogue", "dialog", "history"),
    ),
    "reference": (
        *("reference", "reference text", "reference summary", "references", "ref", "gold", "gold summary"),
        *("target", "tgt", "ground truth", "highlights"),
    ),
}
ROLES = tuple(SYNONYMS)
EXPECTED_COLUMNS = tuple(name for names in SYNONYMS.values() for name in names)
NOT_OUTPUTS = {fold(name) for name in EXPECTED_COLUMNS if name not in (*OUTPUT_NAMES, *SYNONYMS["system"])}

_BOOKKEEPING = (
    "note|comment|remark|url|link|date|time|timestamp|author|annotator|rater|status|score|id|file|path"
)
_ABOUT_THE_ITEM = (
    "split|dataset|domain|topic|category|label|tag|lang|language"
    "|instruction|question|description|abstract|prompt"
)
# "reviewer notes" and "task_description" are no systems, but "no_comments" and "few_shot_instruction" are.
METADATA_NAME = re.compile(
    r"column [a-z]+|unnamed.*|(ref|reference|gold|source)[ _-]?\d+"
    rf"|(?!(.*[ _-])?(with|without|w|wo|no|plus)[ _-])(.*[ _-])?({_BOOKKEEPING})s?"
    r"|((task|item|paper|article|doc|document|story|slide|user|system|source|input|original|target|error)[ _-])?"
    rf"({_ABOUT_THE_ITEM})s?",
    re.IGNORECASE,
)
# Tried where no column has one of the names above.
LOOSE_NAMES = {
    "item": re.compile(
        r"((story|article|doc|document|example|item|text|slide)[ _-]?)?(id|no\.?|number|#)|seg", re.IGNORECASE
    ),
    "source": re.compile(
        r"(full|original|source|input|news)[ _-](article|document|story|text|passage)", re.IGNORECASE
    ),
    "reference": re.compile(
        r"(gold|human|true)[ _-](reference|standard)|(reference|gold)[ _-](slide|text|output)", re.IGNORECASE
    ),
}
# A nested field means what its name says only under the right parents: `usage.input` is no source.
ABOUT_THE_RUN = re.compile(
    r"usage|tokens|scores?|metrics|config|params|arguments|settings|stats|store|logprobs"
)
OF_THE_ITEM = re.compile(r"doc|meta|metadata|example|instance|request|input|prompt")
OF_THE_OUTPUT = {*map(fold, OUTPUT_NAMES), "choices", "candidates"}
CONTENT_NAMES = ("content", "text", "value", "message", "parts")
