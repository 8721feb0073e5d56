from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from django import forms

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Split, Task
from d2s_eval.engine.systems import RETRIEVERS
from d2s_eval.engine.training.recipes import MAX_SEED, TRAINABLE
from d2s_eval.identifiers.names import NameField
from d2s_eval.readers.errors import advice_naming
from d2s_eval.web.table_forms import FilesField, FilesInput, TableForm
from generation.imports.own_decks import decks_corpus_name
from generation.models import SystemVersion


class RunForm(forms.Form):
    system = forms.ChoiceField()
    corpus = forms.ModelChoiceField(Corpus.objects.none(), empty_label=None, to_field_name="name")
    split = forms.ChoiceField(choices=[("", "All"), *Split.choices], required=False)
    papers = forms.CharField(required=False, help_text="Their ids, with spaces between. Empty means all.")
    limit = forms.IntegerField(min_value=1, max_value=10**6, required=False, help_text="At most this many.")
    retriever = forms.ChoiceField(
        choices=[(name, name) for name in RETRIEVERS], help_text="For the systems that retrieve."
    )

    def __init__(self, workspace: Workspace, versions: dict[str, SystemVersion], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.corpora = workspace.corpora.with_documents()
        self.fields["system"].choices = [  # type: ignore[attr-defined]
            (task.plural.capitalize(), [(name, each) for name, each in versions.items() if each.task == task])
            for task in Task
        ]
        self.fields["corpus"].queryset = self.corpora  # type: ignore[attr-defined]

    def clean_papers(self) -> list[str]:
        return _keys_in(self.cleaned_data["papers"])


class TrainingForm(forms.Form):
    model = forms.ChoiceField(choices=[(name, name) for name in TRAINABLE])
    recipe = forms.ChoiceField(
        choices=[
            ("light", "light: minutes, or an hour for a BART"),
            ("paper", "paper: full fine-tuning, for a GPU"),
        ]
    )
    corpus = forms.ModelChoiceField(
        Corpus.objects.none(), required=False, empty_label="All", to_field_name="name"
    )
    seed = forms.IntegerField(min_value=0, max_value=MAX_SEED, initial=0)

    def __init__(self, workspace: Workspace, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.fields["corpus"].queryset = workspace.corpora.with_documents()  # type: ignore[attr-defined]


class OutputsForm(TableForm):
    """The files of an upload. Plain text goes by any suffix, so every file is offered."""

    file = FilesField(
        label="Your files",
        required=False,
        allow_empty_file=True,  # The reader refuses an empty file by its name.
        widget=FilesInput,
        help_text="CSV, XLSX, JSON, text with a line for each item, decks or images. Choose one, several, or a zip.",
    )
    folder = FilesField(
        label="Or, a folder",
        required=False,
        allow_empty_file=True,
        widget=FilesInput({"webkitdirectory": True}),
        help_text="Up to 100 files. Zip a larger one.",
    )
    source = forms.FileField(
        label="Sources or prompts",
        required=False,
        help_text="Optional: a separate file, or a zip of papers as ITEM.pdf.",
    )
    reference = forms.FileField(
        label="References", required=False, help_text="Optional, if they are in a separate file."
    )
    questions = forms.FileField(
        label="Questions with right answers",
        required=False,
        help_text="Optional: a table of item, question, options and answer.",
    )

    def add_prefix(self, field_name: str) -> str:
        # The form of columns shares the page, and has fields of these names too.
        return f"{field_name}_file" if field_name in ("source", "reference") else field_name

    def clean(self) -> None:
        sent = [*self.cleaned_data.get("file", ()), *self.cleaned_data.get("folder", ())]
        self.cleaned_data["file"] = [file for file in sent if file is not None]
        if not self.cleaned_data["file"]:
            self.add_error("file", "Choose the files of your outputs, or their folder.")

    def naming_fields(self) -> AbstractContextManager[None]:
        return advice_naming({name: f"the field “{self[name].label}”" for name in ("encoding", "source")})


class MappingForm(forms.Form):
    """The form that says which column of an upload holds what."""

    HELP = {
        "item": "Names the thing that every system wrote for.",
        "system": "Leave out if each system has its own column or file.",
        "text": "What the system wrote.",
        "paper": "Groups items that share a source.",
        "title": "The prompt, such as a question or a slide's title.",
        "source": "The text that the systems worked from.",
        "reference": "What to compare with.",
    }

    def __init__(
        self,
        columns: Sequence[str],
        *,
        has_plain_outputs: bool,
        has_records_as_sources: bool,
        is_for_paths: bool,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.has_columns, self.is_for_paths = bool(columns), is_for_paths
        self.apart = {"corpus", "system", "text", "system_columns"} if has_plain_outputs else {"corpus"}
        choices = [(column, column) for column in columns]
        for role, help_text in self.HELP.items():
            no_column = "The whole record" if role == "source" and has_records_as_sources else "None"
            self.fields[role] = forms.ChoiceField(
                choices=[("", no_column), *choices], required=False, help_text=help_text
            )
        self.fields["system_columns"] = forms.MultipleChoiceField(
            label="Or, one column for each system",
            choices=choices,
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        self.fields["corpus"] = NameField(
            label="Name for these items",
            help_text="To add to a corpus, such as sciduet or an earlier upload, give its name.",
        )
        if is_for_paths:
            parts = [(column, f"The {column}'s name") for column in sorted(columns, reverse=True)]
            self.fields = {"system": forms.ChoiceField(choices=parts), "corpus": self.fields["corpus"]}

    def column_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.apart and self.has_columns]


class WholeDecksForm(forms.Form):
    systems = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    author = forms.BooleanField(label="Enter the authors' own decks as one more system", required=False)
    papers = forms.CharField(required=False, help_text="Their ids, with spaces between. Empty means all.")
    into = NameField(label="Name for the decks' corpus")

    def __init__(self, corpus: Corpus, systems: Sequence[str], **kwargs: Any) -> None:
        has_decks = corpus.documents.decks().exists()
        initial = {"systems": systems[:1], "author": has_decks, "into": decks_corpus_name(corpus)}
        super().__init__(initial=initial, **kwargs)
        self.fields["systems"].choices = [(name, name) for name in systems]  # type: ignore[attr-defined]
        self.fields["author"].disabled = not has_decks

    def clean_papers(self) -> list[str]:
        return _keys_in(self.cleaned_data["papers"])


def _keys_in(words: str) -> list[str]:
    return words.replace(",", " ").split()
