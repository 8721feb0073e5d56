"""Parsing headings' numbers and well-known names, and building the section tree from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from d2s_eval.readers.papers.drafts import Part

NUMBER = re.compile(
    r"(?:(?i:appendix)\s+(?P<appendix>(?:[A-Z]|\d|[IVX]+)(?:\.\d+)*)\b[\s.:–—-]*"
    r"|§?\s*(?P<number>\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+|[IVX]+(?=\.)|[A-Z])"
    r"(?:(?P<stop>[.)])\s*(?=[^\d\s])|\.?\s+(?:\|\s*)?(?=\S)))"
)
ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV", "XV")
ABSTRACT = re.compile(r"a ?b ?s ?t ?r ?a ?c ?t|summary", re.I)
REFERENCES = re.compile(
    r"(bibliographical )?references?( cited| and notes)?|bibliography|(literature|works) cited", re.I
)
APPENDIX = re.compile(r"(technical |online )?(appendi(x|ces)|supplement(ary|al) materials?)\b", re.I)
# Sections with these headings say nothing of the work itself, and are dropped.
ASIDES = re.compile(
    r"acknowledge?ments?( and .*)?|funding( information| sources?| statement| data)?|"
    r"nomenclature|list of (figures|tables)|(credit )?author(s|ship|s?['’]s?)? "
    r"(contributions?( statement)?|information|details|summary)|(declarations? of )?(competing|conflicts? of) "
    r"interests?( statement)?|declarations?|disclosures?( statement| of interests)?|(data|code) availability"
    r"( statement)?|availability of data.*|supporting information|additional information|publisher['’]s note|"
    r"(institutional review board|informed consent) statement|key ?words|index terms|ccs concepts|"
    r"acm reference format|general terms|categories and subject descriptors|(table of )?contents|abbreviations|"
    r"orcid( ids?)?|a ?r ?t ?i ?c ?l ?e (i ?n ?f ?o|history)|open access|(neurips )?(paper )?checklist",
    re.I,
)
# Sections that are at the top of the tree wherever they appear unnumbered.
MAIN = re.compile(
    r"introduction|background|related work|(materials? and )?methods?|results?( and discussion)?|discussion|"
    r"conclusions?( and future work)?|limitations|ethic(s statement|al considerations)|"
    r"(broader )?impacts?( statement)?",
    re.I,
)


@dataclass(frozen=True)
class Heading:
    number: str  # As printed, such as "2.1", "II" or "A"; empty where there is none.
    text: str
    level: int  # 1 at the top of the tree.
    appendix: bool = False
    path: str = ""  # The number with those above it: "II.A" for a subsection printed as "A".


def split_number(heading: str) -> tuple[str, str]:
    """Split a heading into its apparent number and the rest. The "A" of "A Model" is ruled out later."""
    match = NUMBER.match(heading)
    if match is None:
        return "", heading
    return match["appendix"] or match["number"], heading[match.end() :] or heading


def is_named(names: re.Pattern[str], heading: str) -> bool:
    return any(names.fullmatch(text.strip(" .:")) for text in (heading, split_number(heading)[1]))


def place_headings(parts: Sequence[Part]) -> list[Heading]:
    """Give each part its place in the tree: by its number if it has one, and otherwise by its prominence."""
    headings: list[Heading] = []
    above: list[tuple[Heading, int]] = []  # The open sections, each with its rank.
    appendix = False
    letter = "A"  # The letter that the next appendix would have.
    for index, part in enumerate(parts):
        number, text = split_number(part.heading)
        under_roman = bool(above) and above[0][0].number in ROMAN and not appendix
        match = NUMBER.match(part.heading)
        if match and match["number"] and len(number) == 1 and number.isalpha() and not match["stop"]:
            later = (split_number(other.heading)[0] for other in parts[index + 1 : index + 30])
            ended = appendix or any(other in ("B", "C", "A.1") for other in later)
            if number < letter or (number == "A" and not ended):
                number, text = "", part.heading
        level, path = number.count(".") + 1, number
        if APPENDIX.match(part.heading):
            appendix = True
        elif not number:
            level = _unnumbered_level(part, above)
        elif under_roman and not _is_next_roman(number, above) and "." not in number:
            parent = above[1 if number.isdigit() and len(above) > 1 else 0][0]
            level, path = parent.level + 1, f"{parent.path}.{number}"
        elif number[0].isalpha() and (appendix or number.split(".")[0] not in ROMAN):
            appendix = appendix or any(heading.number[:1].isdigit() for heading in headings)
        if appendix and number.isalpha():
            letter = chr(ord(number[0]) + 1)
        appendix = appendix or (is_named(REFERENCES, part.heading) and not number)
        headings.append(Heading(number, text.rstrip(".: ") or text, level, appendix, path))
        if part.heading:
            above = [*(pair for pair in above if pair[0].level < level), (headings[-1], part.rank)]
    return headings


def _is_next_roman(number: str, above: list[tuple[Heading, int]]) -> bool:
    """Tell whether a number is a later Roman section. After subsection H, "I" is only a letter."""
    return number in ROMAN and ROMAN.index(number) > ROMAN.index(above[0][0].number)


def _unnumbered_level(part: Part, above: list[tuple[Heading, int]]) -> int:
    if is_named(REFERENCES, part.heading):
        return 1
    if part.rank:
        parents = [heading for heading, rank in above if rank < part.rank]
    elif is_named(MAIN, part.heading) or is_named(ASIDES, part.heading):
        parents = []
    else:
        parents = [heading for heading, _ in above if heading.number or is_named(MAIN, heading.text)]
    return parents[-1].level + 1 if parents else 1
