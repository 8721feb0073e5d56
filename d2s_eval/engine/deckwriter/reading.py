"""A paper as the ranker sees it, worked out once for all its slides."""

import math
import re
from collections.abc import Callable, Sequence

import torch
from rapidfuzz import fuzz
from torch import Tensor
from torch.nn.functional import avg_pool1d, normalize

from d2s_eval.engine.deckwriter.fitness import CITES
from d2s_eval.engine.deckwriter.sources import Source, sources_of
from d2s_eval.engine.deckwriter.terms import Vocabulary, WordMatcher, is_content
from d2s_eval.readers.documents import Paper

Encode = Callable[[list[str]], Tensor]

SENTENCE_FEATURES, DECK_FEATURES, TERM_FEATURES = 56, 12, 16
_NAME = re.compile(r"(?<=[ (-])[A-Z]\w*")
_ASIDE = re.compile(r"\([^()]*\)")
# Signs of what a sentence does, such as citing, claiming, looking ahead, comparing or objecting.
_CUES = [
    CITES,
    re.compile(r"\b(?:[Ww]e|[Oo]ur)\b"),
    re.compile(r"\b(?:propose|present|introduce|contribution)"),
    re.compile(r"\b(?:Table|Figure|Fig)\b"),
    re.compile(r"\b(?:future|plan to|would like)\b"),
    re.compile(r"\b(?:outperform|improve|better|best|higher|significant)"),
    re.compile(r"^(?:However|But|Unfortunately)|\b(?:problem|challeng|difficult|lack|limit)"),
    re.compile(r"\d"),
    re.compile(r"^•|: "),
]


class Reading:
    def __init__(self, paper: Paper, encode: Encode) -> None:
        self.sources = sources = sources_of(paper)
        texts = [source.text for source in sources]
        self._headings = list(
            dict.fromkeys(name for each in sources for name in (each.heading, each.top_heading))
        )
        encoded = normalize(encode([paper.title, *self._headings, *texts]))
        self._title, self.heading_vectors, self.vectors = torch.split(
            encoded, [1, len(self._headings), len(texts)]
        )
        self.heading_of = torch.tensor([self._headings.index(each.heading) for each in sources])
        self.top_heading_of = torch.tensor([self._headings.index(each.top_heading) for each in sources])
        self._section_of = torch.tensor([each.section for each in sources])
        self._section_size = torch.bincount(self._section_of)[self._section_of]
        self._is_abstract = torch.tensor([each.kind == "abstract" for each in sources])
        in_body = torch.tensor([each.kind == "body" for each in sources])
        self._progress = in_body * in_body.cumsum(0) / in_body.sum().clamp_min(1)
        self._in_sentences, self._in_headings = WordMatcher(texts), WordMatcher(self._headings)
        self._fixed = self._fixed_features(paper)

        self.bullets = [(place, bullet) for place, each in enumerate(sources) for bullet in each.bullets]
        self.vocabulary = Vocabulary(bullet for _, bullet in self.bullets)
        self.mentions = self.vocabulary.mentions(texts)
        self.heading_mentions = self.vocabulary.mentions(self._headings)
        self.term_features = self._term_features(paper)

    def sentence_features(self, title: str, vector: Tensor) -> Tensor:
        """Compute each sentence's kind, and how well it, its neighbours and its headings match a title."""
        meaning, wording = self.vectors @ vector, self._in_sentences.shares(title)
        spelling = torch.tensor([fuzz.ratio(title.lower(), each.lower()) / 100 for each in self._headings])
        headings = torch.stack([self.heading_vectors @ vector, self._in_headings.shares(title), spelling], 1)
        like_the_best = self.vectors @ normalize((20 * meaning).softmax(0) @ self.vectors, dim=0)
        own = torch.stack([meaning, wording], 1)
        matches = torch.cat(
            [
                own,
                _smoothed(own, 1),
                _smoothed(own, 4),
                self._section_means(own),
                like_the_best[:, None],
                headings[self.heading_of],
                headings[self.top_heading_of],
            ],
            1,
        )
        of_title = torch.tensor(
            [math.log1p(len(title.split())) / 2, float(self._title[0] @ vector), "?" in title]
        )
        return torch.cat([matches, matches - matches.amax(0), of_title.expand(len(own), -1), self._fixed], 1)

    def deck_features(self, titles: Tensor, place: int) -> Tensor:
        """Compute whether each sentence is as far along as the slide is, and suits no other slide better."""
        along = (place + 0.5) / len(titles)
        gap = self._progress - along
        columns = [torch.ones_like(gap), torch.full_like(gap, along), gap.abs(), (-((4 * gap) ** 2)).exp()]
        for match in (titles @ self.vectors.T, (titles @ self.heading_vectors.T)[:, self.heading_of]):
            match = match - match.mean(1, keepdim=True)
            before, after = match[max(0, place - 2) : place], match[place + 1 : place + 3]
            columns += [
                match[place] - match.amax(0),
                (10 * match).softmax(0)[place],
                before.sum(0),
                after.sum(0),
            ]
        return torch.stack(columns, 1)

    def _fixed_features(self, paper: Paper) -> Tensor:
        to_abstract = (self.vectors @ self.vectors[self._is_abstract].T).T
        section_centres = normalize(self._section_means(self.vectors))
        columns = [
            self._progress,
            self._section_size.log() / 3,
            self.vectors @ self._title[0],
            self.vectors @ normalize(self.vectors.mean(0), dim=0),
            (self.vectors * section_centres).sum(1),
            torch.cat([to_abstract, torch.zeros(1, len(self.vectors))]).amax(0),
            self._in_sentences.shares(paper.title),
        ]
        return torch.cat([torch.stack(columns, 1), torch.tensor(list(map(_describe, self.sources)))], 1)

    def _term_features(self, paper: Paper) -> Tensor:
        vocabulary, (sentences, terms) = self.vocabulary, self.mentions
        blank = torch.zeros(len(vocabulary))
        parts = (
            paper.title,
            paper.abstract,
            " . ".join(self._headings),
            " ".join(figure.caption for figure in paper.figures),
        )
        spread = torch.bincount(terms, minlength=len(vocabulary)).float()
        progress = self._progress[sentences]
        text = "\n".join(source.text for source in self.sources)
        counts = vocabulary.counts(text)
        shapes = torch.tensor(
            [
                [is_content(word), word[0].isdigit(), not word[0].isalnum(), min(len(word), 12) / 8]
                for word in vocabulary.words
            ]
        ).view(-1, 4)
        columns = [
            *(vocabulary.counts(part).log1p() for part in parts),
            spread.log1p() / 2,
            spread / len(self.sources),
            (spread == 1).float(),
            vocabulary.counts(" ".join(_NAME.findall(text))) / counts.clamp_min(1),
            vocabulary.counts(" ".join(_ASIDE.findall(text))) / counts.clamp_min(1),
            (counts - spread).clamp_min(0) / counts.clamp_min(1),
            *(blank.scatter_reduce(0, terms, progress, end, include_self=False) for end in ("amin", "amax")),
        ]
        return torch.cat([torch.stack(columns, 1), torch.cat([shapes, shapes[vocabulary.pairs].mean(1)])], 1)

    def _section_means(self, values: Tensor) -> Tensor:
        sums = values.new_zeros(int(self._section_of.max()) + 1, values.shape[1])
        return sums.index_add(0, self._section_of, values)[self._section_of] / self._section_size[:, None]


def _describe(source: Source) -> Sequence[float]:
    return [
        source.kind == "abstract",
        source.kind == "caption",
        source.place == 0,
        source.heading == source.top_heading,
        bool(source.bullets),
        math.log1p(source.place) / 2,
        math.log1p(len(source.text.split())) / 3,
        *(bool(cue.search(source.sentence)) for cue in _CUES),
    ]


def _smoothed(values: Tensor, reach: int) -> Tensor:
    return avg_pool1d(values.T, 2 * reach + 1, stride=1, padding=reach).T
