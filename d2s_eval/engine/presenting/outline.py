"""Proposing the titles of a talk from a paper's sections."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from textwrap import shorten

from d2s_eval.engine.deckwriter.bullets import bullets_of
from d2s_eval.engine.deckwriter.sources import LONGEST_SENTENCE
from d2s_eval.engine.keywords import keyword_tree, keywords_for
from d2s_eval.engine.presenting.slides import MAX_TITLE, one_line
from d2s_eval.engine.words import WORD
from d2s_eval.readers.documents import Paper, Section
from d2s_eval.readers.papers.numbering import APPENDIX, ASIDES, REFERENCES, is_named

MAX_MIDDLE = 12  # Slides between the motivation and the conclusion.
MIN_SENTENCES, MIN_STATEMENTS = 4, 2  # A subsection with fewer cannot fill a slide.
OPENING = re.compile(r"(introduction|motivation)\b", re.I)
CLOSING = re.compile(r"(.* and )?(conclu(sions?|ding)|final remarks)\b|summary( and .*)?$", re.I)
RESULTS = re.compile(r"\b(results?|findings|evaluation|performance)\b", re.I)
NOT_IN_A_TALK = re.compile(
    r"(related|prior|previous) (works?|research|literature)|literature review|ethic(s|al)\b.*|"
    r"(broader )?impacts?( statement)?|(implementation|training) details|hyper-?parameters?|notations?",
    re.I,
)
# Alone, these do not say what they are about.
VAGUE = re.compile(r"overview|set-?up|settings?|discussion|summary|details|extensions?|examples?", re.I)


@dataclass(frozen=True)
class Topic:
    title: str
    sections: tuple[Section, ...]  # The part of the paper that it presents.

    @property
    def size(self) -> int:
        return sum(len(section.sentences) for section in self.sections)

    def has_statements(self, count: int) -> bool:
        """Tell whether enough sentences can stand on a slide. Those with mathematics or citations cannot."""
        texts = (text for section in self.sections for text in section.sentences)
        statements = (text for text in texts if len(text) <= LONGEST_SENTENCE and bullets_of(text))
        return len(list(islice(statements, count))) == count


def propose_outline(paper: Paper) -> list[Topic]:
    """Propose a talk's topics: the motivation, the paper's own main sections, and a conclusion."""
    casing = _Casing(paper)
    chapters = list(_chapters(paper))
    # In APA's style, the introduction has no heading, or has the paper's title again.
    opening = tuple(takewhile(lambda section: not section.heading, paper.sections))
    if chapters and (OPENING.match(chapters[0].title) or chapters[0].title == paper.title):
        opening = chapters.pop(0).sections
    closing = chapters.pop() if chapters and CLOSING.match(chapters[-1].title) else Topic("Conclusion", ())
    middle = _shortened([_slides_of(chapter, casing) for chapter in chapters])
    if not middle:
        opening, middle = (), [Topic("Approach", ()), Topic("Results", ())]
    topics = [Topic("Motivation", opening), *middle, Topic(casing.of(closing.title), closing.sections)]
    unique: dict[str, Topic] = {}
    for topic in topics:
        title = shorten(one_line(topic.title), MAX_TITLE, placeholder="…")
        unique.setdefault(title.casefold(), Topic(title, topic.sections))
    return list(unique.values())


def topics_named(paper: Paper, titles: Sequence[str]) -> list[Topic]:
    """Match each title to its sections, by our outline or by a near-identical heading. It may match none."""
    proposed, tree = {topic.title: topic.sections for topic in propose_outline(paper)}, keyword_tree(paper)

    def spelt(title: str) -> tuple[Section, ...]:
        headings = keywords_for(title, tree)
        return tuple(section for section in paper.sections if section.heading in headings)

    return [Topic(title, proposed.get(title) or spelt(title)) for title in titles]


def _chapters(paper: Paper) -> Iterator[Topic]:
    """Yield the top-level sections, up to the conclusion or the first appendix."""
    has_digits = False
    branches = list(_branches(paper.sections))
    for place, branch in enumerate(branches):
        number = branch.sections[0].number
        if APPENDIX.match(branch.title) or (has_digits and number[:1].isalpha()):
            return
        has_digits |= number[:1].isdigit()
        if branch.size and _is_presented(branch):
            yield branch
        if CLOSING.match(branch.title) and place >= len(branches) // 3:
            return


def _branches(sections: Sequence[Section]) -> Iterator[Topic]:
    """Yield each of the highest headings, with all the sections under it."""
    groups: list[list[Section]] = []
    for section in sections:
        if groups and (not section.heading or _is_under(section, groups[-1][0])):
            groups[-1].append(section)
        elif section.heading:
            groups.append([section])
    return (Topic(group[0].heading, tuple(group)) for group in groups)


def _is_under(section: Section, head: Section) -> bool:
    if not section.depth:  # Among numbered headings, it is most often a paragraph's.
        return bool(head.number) and not CLOSING.match(section.heading)
    is_elsewhere = section.number and head.number and not section.number.startswith(head.number)
    return 0 < head.depth < section.depth and not is_elsewhere


def _is_presented(topic: Topic) -> bool:
    return not any(is_named(names, topic.title) for names in (ASIDES, REFERENCES, NOT_IN_A_TALK))


def _slides_of(chapter: Topic, casing: "_Casing") -> list[Topic]:
    """Give a slide to the section's own text and to each subsection, where they have enough to say."""
    title, (head, *rest) = casing.of(chapter.title), chapter.sections
    parts = [
        Topic((f"{title}: " if VAGUE.fullmatch(part.title) else "") + casing.of(part.title), part.sections)
        for part in _branches(rest)
        if _fills_a_slide(part) and part.sections[0].depth and _is_presented(part)
    ]
    if len(parts) < 2:
        return [Topic(title, chapter.sections)]
    own = Topic(title, (head,))
    return [own, *parts] if _fills_a_slide(own, 2 * MIN_SENTENCES) else parts


def _fills_a_slide(topic: Topic, sentences: int = MIN_SENTENCES) -> bool:
    return topic.size >= sentences and topic.has_statements(MIN_STATEMENTS)


def _shortened(chapters: list[list[Topic]]) -> list[Topic]:
    """Drop the slightest slide of the longest chapter, until the talk is short enough."""

    def weight(topic: Topic) -> tuple[bool, int]:
        return bool(RESULTS.search(topic.title)), topic.size

    while sum(map(len, chapters)) > MAX_MIDDLE:
        longest = max(
            filter(None, chapters),
            key=lambda topics: (len(topics), not weight(topics[0])[0], -topics[0].size),
        )
        longest.remove(min(longest, key=weight))
    return [topic for topics in chapters for topic in topics]


class _Casing:
    """The paper's usual case for each word, with which a heading in capitals is rewritten."""

    def __init__(self, paper: Paper) -> None:
        sentences = (sentence for section in paper.sections for sentence in section.sentences)
        counts = Counter(word for sentence in sentences for word in WORD.findall(sentence)[1:])
        self._usual = {word.lower(): word for word, _ in reversed(counts.most_common())}

    def of(self, heading: str) -> str:
        if not heading.isupper():
            return heading
        text = WORD.sub(lambda word: self._usual.get(word[0].lower(), word[0].lower()), heading)
        return text[:1].upper() + text[1:]
