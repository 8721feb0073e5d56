from typing import Any

from django import forms

from annotation.authoring.commissioning import INSTRUCTIONS, MAX_INSTRUCTIONS
from annotation.forms.design import LinesField
from d2s_eval.corpus.models import Corpus
from d2s_eval.design.slides import BULLETS
from generation.versions import EXPERTS

MAX_TEXT = 10_000


class TaskForm(forms.Form):
    papers = LinesField("Papers", "Their ids, one to a line. Empty means all.", rows=2)
    items = LinesField("Items", "As the corpus's page names them, one to a line. Empty means all.", rows=2)
    system = forms.CharField(
        label="Name of the system",
        initial=EXPERTS,
        max_length=50,
        help_text="Studies compare the writers' work under this name. Writers and raters never see it.",
    )
    instructions = forms.CharField(
        initial=INSTRUCTIONS,
        required=False,
        help_text="Plain text or Markdown.",
        max_length=MAX_INSTRUCTIONS,
        widget=forms.Textarea({"rows": 4}),
    )

    def __init__(self, corpus: Corpus, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not corpus.papers.exists():
            del self.fields["papers"]


class WritersForm(forms.Form):
    names = LinesField("Names", "One to a line. A name goes into your exports, so a pseudonym may suit.")


class DraftText(forms.CharField):
    def to_python(self, value: str | None) -> str:
        return (value or "").replace("\r\n", "\n").replace("\x00", "")


class DraftForm(forms.Form):
    text = DraftText(required=False, max_length=MAX_TEXT)
    opened_at = forms.DateTimeField()


class FinishForm(DraftForm):
    is_final = forms.BooleanField(error_messages={"required": "Tick the box to confirm that it is final."})

    def clean_text(self) -> str:
        if all(each.isspace() or each in BULLETS for each in self.cleaned_data["text"]):
            raise forms.ValidationError("Write something first.")
        return str(self.cleaned_data["text"]).rstrip().lstrip("\n")  # The first line keeps its indent.
