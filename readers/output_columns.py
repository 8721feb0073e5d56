"""Which column of a table of outputs plays which role."""

import re
import unicodedata
from dataclasses import dataclass

from readers.tables import Table
from readers.tables.headers import fold

OUTPUT_NAMES = (
    *("output", "system output", "model output", "summary", "generated summary", "prediction"),
    *("generation", "generated", "generated text", "hypothesis", "candidate", "response", "decoded"),
)
# For each role, the column names that mean it, the likeliest first.
SYNONYMS = {
    "item": (
        *("item", "item id", "slide", "slide id", "example id", "sample id", "instance id", "doc id"),
        *("document id", "article id", "source id", "id", "uid", "key", "idx", "index"),
    ),
    "system": ("system", "system name", "system id", "model", "model name", "model id", "method"),
    "text": ("text", *OUTPUT_NAMES),
    "paper": ("paper", "paper id"),
    "title": ("title", "slide title", "headline", "prompt"),
    "source": (
        *("source", "source text", "source document", "article", "article text", "document", "full text"),
        *("doc", "input", "input text", "src", "context", "passage", "story", "body"),
    ),
    "reference": (
        *("reference", "reference text", "reference summary", "references", "ref", "gold", "gold summary"),
        *("target", "tgt", "ground truth", "highlights"),
    ),
}
EXPECTED_COLUMNS = tuple(name for names in SYNONYMS.values() for name in names)
NOT_OUTPUTS = {fold(name) for name in EXPECTED_COLUMNS if name not in (*OUTPUT_NAMES, *SYNONYMS["system"])}

METADATA_NAME = re.compile(
    r"column [a-z]+|unnamed.*|(ref|reference|gold|source)[ _-]?\d+"
    r"|(.*[ _-])?(note|comment|remark|url|link|date|time|timestamp|author|annotator"
    r"|rater|split|dataset|domain|topic|category|label|tag|lang|language|status|score|id|file|path"
    r"|instruction|question|description|abstract)s?",
    re.IGNORECASE,
)
# Tried where no column has one of the names above.
LOOSE_NAMES = {
    "item": re.compile(
        r"((story|article|doc|document|example|item|text|slide)[ _-]?)?(id|no\.?|number|#)", re.IGNORECASE
    ),
    "source": re.compile(
        r"(full|original|source|input|news)[ _-](article|document|story|text|passage)", re.IGNORECASE
    ),
    "reference": re.compile(
        r"(gold|human|true)[ _-](reference|standard)|(reference|gold)[ _-](slide|text|output)", re.IGNORECASE
    ),
}
SAMPLED_ROWS = 200


@dataclass(frozen=True)
class ColumnMapping:
    """Which column plays which role. Long form sets `system` and `text`; wide form, `system_columns`."""

    item: str | None = None  # In wide form, the row number stands in for a missing item column.
    system: str | None = None
    text: str | None = None
    paper: str | None = None
    title: str | None = None
    source: str | None = None
    reference: str | None = None
    system_columns: tuple[str, ...] = ()


def guess_mapping(table: Table) -> ColumnMapping:
    """The likeliest mapping, for the user to confirm. It may be too incomplete to read with."""
    roles = {role: table.column(*names) for role, names in SYNONYMS.items()}
    for role, pattern in LOOSE_NAMES.items():
        spare = (column for column in table.rows.columns if column not in roles.values())
        roles[role] = roles[role] or next((column for column in spare if pattern.fullmatch(column)), None)
    written = [
        column
        for column in table.rows.columns
        if fold(column) not in NOT_OUTPUTS
        and column not in (roles["item"], roles["source"], roles["reference"])
        and not METADATA_NAME.fullmatch(column)
        and _is_prose(table.rows[column].head(SAMPLED_ROWS).tolist())
    ]
    plain_text, output = table.column("text"), table.column(*OUTPUT_NAMES)
    # A column called "Model" that holds prose is itself a system, unless the texts have their own column.
    if roles["system"] and (roles["text"] or roles["system"] not in written):
        if plain_text and output and not roles["source"]:
            # In summarisation data, "text" beside "summary" is what was summarised.
            roles |= {"source": plain_text, "text": output}
        elif not roles["text"] and len(written) == 1:
            roles["text"] = written[0]
        return ColumnMapping(**roles, system_columns=())
    if not written:
        return ColumnMapping(**roles, system_columns=())
    roles |= {"system": None, "text": None, "source": roles["source"] or plain_text}
    return ColumnMapping(**roles, system_columns=tuple(written))


def _is_prose(cells: list[str]) -> bool:
    """Whether a column holds written text that varies, not numbers, addresses or a few labels."""
    filled = [cell for cell in cells if cell.strip()]
    prose = [cell for cell in filled if _has_words(cell)]
    return 2 * len(prose) > len(filled) and (len(filled) < 4 or 4 * len(set(filled)) > len(filled))


def _has_words(cell: str) -> bool:
    if sum(any(map(str.isalpha, word)) for word in cell.split(maxsplit=20)) > 1:
        return True
    # Chinese, Japanese and Thai are written without spaces.
    return sum(unicodedata.category(character) == "Lo" for character in cell[:100]) > 4
