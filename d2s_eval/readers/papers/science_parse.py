"""Reading a paper from Science Parse's JSON."""

import re
from pathlib import Path

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.papers.captions import captioned
from d2s_eval.readers.papers.drafts import Draft, Part
from d2s_eval.readers.papers.texts import read_text

# A line is a paragraph, or the piece of one in a column. Footnotes come between, with their marks joined on.
FOOTNOTE = re.compile(r"\d{1,2}(?:https?:|www\.|[A-Z][a-z]|[AI] )|[∗†‡]")
IMPRINT = re.compile(r"Proceedings of .*©|arXiv:\d|ar X iv :")


def _either(name: str) -> AliasChoices:
    """Accept a field at the top level, as the server gives it, or under "metadata", as the command line does."""
    return AliasChoices(name, AliasPath("metadata", name))


class ParsedSection(BaseModel):
    heading: str | None = None
    text: str


class Parsed(BaseModel):
    title: str | None = Field(None, validation_alias=_either("title"))
    abstract: str | None = Field(None, validation_alias=_either("abstractText"))
    sections: list[ParsedSection] | None = Field(validation_alias=_either("sections"))


def read_science_parse(path: Path) -> Draft:
    try:
        parsed = Parsed.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".lstrip(": ")
        raise InputError(path.name, f"is not the JSON that Science Parse writes ({cause})") from error
    parts, figures = [], []
    for section in parsed.sections or ():
        lines = []
        for line in filter(None, map(str.strip, section.text.splitlines())):
            if figure := captioned(line):
                figures.append(figure)
            elif not (FOOTNOTE.match(line) or IMPRINT.match(line)):
                lines.append(line)
        parts.append(Part(section.heading or "", re.split(r"(?<=[.?!])\n", "\n".join(lines))))
    return Draft(parsed.title or "", parsed.abstract or "", parts, figures)
