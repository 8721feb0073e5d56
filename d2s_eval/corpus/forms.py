"""Uploading papers and decks, and correcting what was read from them."""

import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from django import forms

from d2s_eval.corpus.models import Split
from d2s_eval.corpus.uploading import DEFAULT_CORPUS
from d2s_eval.identifiers.codes import digest
from d2s_eval.identifiers.names import NameField
from d2s_eval.readers.documents import AuthorSlide, Figure, Section, Talk
from d2s_eval.readers.filenames import SUFFIXES
from d2s_eval.readers.prose import sentences_of
from d2s_eval.web.table_forms import FilesField, FilesInput

SPLITS = [("", "None"), *Split.choices]
NEW_HEADING = re.compile(r"^#+ +(?:((?:\d+|[A-Z](?=\.\d))(?:\.\d+)*)\.? +)?(\S.*)$", re.MULTILINE)


class UploadForm(forms.Form):
    file = FilesField(
        label="Papers and decks",
        widget=FilesInput({"accept": ",".join(SUFFIXES)}),
        allow_empty_file=True,  # An empty file is refused later, so that the others still go in.
        help_text="Up to 100 files and 200 MB at a time.",
    )
    corpus = NameField(initial=DEFAULT_CORPUS, help_text="A new one, or one to add to.")
    split = forms.ChoiceField(choices=SPLITS, required=False, help_text="Systems learn from the train split.")


class Line(forms.CharField):
    """A text field that collapses spaces and line breaks."""

    def __init__(self, label: str, *, rows: int = 0, required: bool = False, **options: Any) -> None:
        attributes = {"dir": "auto"}
        widget = forms.Textarea(attributes | {"rows": rows}) if rows else forms.TextInput(attributes)
        super().__init__(label=label, widget=widget, required=required, **options)

    def clean(self, value: Any) -> str:
        return " ".join(super().clean(value).split())


def _text(label: str, rows: int) -> forms.CharField:
    return forms.CharField(label=label, required=False, widget=forms.Textarea({"rows": rows, "dir": "auto"}))


class SectionForm(forms.Form):
    number = Line("Number", max_length=30)
    heading = Line("Heading")
    text = _text("Text", 8)

    def __init__(self, section: Section, **options: Any) -> None:
        self.section = section
        super().__init__(initial=asdict(section) | {"text": " ".join(section.sentences)}, **options)

    def corrected(self) -> Iterator[Section]:
        """Yield the corrected section, and any new one that a line starting with "# " opens within it."""
        data = self.cleaned_data
        parts = [data["number"].rstrip("."), data["heading"], *NEW_HEADING.split(data["text"])]
        if data["text"].split() == self.initial["text"].split():  # Its sentences stay as they were cut.
            yield replace(self.section, number=parts[0], heading=parts[1])
            return
        for number, heading, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            sentences = tuple(sentences_of(text))
            yield Section(number or "", " ".join(heading.split()), sentences, self.section.level)


class FigureForm(forms.Form):
    caption = Line("Caption", rows=3)
    is_left_out = forms.BooleanField(label="Leave out: this is not a figure or a table", required=False)

    def __init__(self, figure: Figure, **options: Any) -> None:
        self.figure = figure
        super().__init__(initial=asdict(figure), **options)


class SlideForm(forms.Form):
    title = Line("Title")
    lines = _text("Lines", 4)
    figures = forms.MultipleChoiceField(
        label="The slide shows", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, slide: AuthorSlide, figures: list[tuple[str, str]], **options: Any) -> None:
        self.slide = slide
        super().__init__(initial=asdict(slide) | {"lines": "\n".join(slide.lines)}, **options)
        self.fields["figures"].choices = figures  # type: ignore[attr-defined]

    def corrected(self) -> AuthorSlide:
        data = self.cleaned_data
        lines = tuple(filter(None, map(str.strip, data["lines"].splitlines())))
        return replace(self.slide, title=data["title"], lines=lines, figures=tuple(data["figures"]))


class CorrectionForm(forms.Form):
    title = Line("Title", required=True)
    abstract = Line("Abstract", rows=6)
    split = forms.ChoiceField(choices=SPLITS, required=False)
    into = NameField(label="Save into the corpus", required=False)
    revision = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, talk: Talk, *, into: str, **sent: Any) -> None:
        self.talk, paper = talk, talk.paper
        initial = {"title": paper.title, "abstract": paper.abstract, "split": talk.split, "into": into}
        super().__init__(initial=initial | {"revision": revision_of(talk)}, **sent)
        names = [(figure.name, figure.name) for figure in paper.figures]
        self.sections = [
            SectionForm(each, prefix=f"section{n}", **sent) for n, each in enumerate(paper.sections)
        ]
        self.figures = [FigureForm(each, prefix=f"figure{n}", **sent) for n, each in enumerate(paper.figures)]
        self.slides = [SlideForm(each, names, prefix=f"slide{n}", **sent) for n, each in enumerate(talk.deck)]

    def clean(self) -> None:
        if any(part.errors for part in (*self.sections, *self.figures, *self.slides)):
            raise forms.ValidationError("Nothing was saved. What is wrong is marked below.")

    def corrected(self) -> Talk:
        paper = replace(
            self.talk.paper,
            title=self.cleaned_data["title"],
            abstract=self.cleaned_data["abstract"],
            sections=self._sections(),
            figures=tuple(
                replace(form.figure, caption=form.cleaned_data["caption"])
                for form in self.figures
                if not form.cleaned_data["is_left_out"]
            ),
        )
        return Talk(paper, self.cleaned_data["split"], tuple(form.corrected() for form in self.slides))

    def _sections(self) -> tuple[Section, ...]:
        """Gather the corrected sections. Text that has lost its heading joins the section before it."""
        sections: list[Section] = []
        for form in self.sections:
            for section in form.corrected():
                if sections and form.section.heading and not section.heading:
                    sections[-1] = replace(sections[-1], sentences=sections[-1].sentences + section.sentences)
                else:
                    sections.append(section)
        return tuple(sections)


def revision_of(talk: Talk) -> str:
    """Fingerprint a paper. Fields are known by position, so a page opened before a change cannot be saved after it."""
    return digest(asdict(talk))
