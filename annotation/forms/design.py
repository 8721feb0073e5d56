"""The design as a page. These forms only collect values: `Design` holds the rules."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Generic, cast

from django import forms
from django.forms.formsets import BaseFormSet
from django.http import QueryDict
from pydantic import ValidationError

from annotation.models import Study
from d2s_eval.corpus.models import Split
from d2s_eval.design.errors import problems
from d2s_eval.design.files import AnyTerms
from d2s_eval.design.merging import changes_since, describe, fingerprints
from d2s_eval.design.protocol import Design
from generation.versions import available_versions, written_versions


def text(label: str, help_text: str = "", rows: int = 1) -> forms.CharField:
    widget = forms.Textarea({"rows": rows}) if rows > 1 else None
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


def number(label: str, help_text: str = "", *, required: bool = True) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, required=required)


def switch(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


class LinesField(forms.CharField):
    """A list, with one entry to a line."""

    def __init__(self, label: str, help_text: str = "", rows: int = 3) -> None:
        super().__init__(
            label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": rows})
        )

    def prepare_value(self, value: object) -> object:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: str | None) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class DimensionForm(forms.Form):
    name = text("Name", "For your tables. Raters do not see it.")
    statement = text("Statement", rows=2)
    needs_reference = switch("Ask only where there is a reference")


class QuestionForm(forms.Form):
    text = text("Question")
    options = LinesField("Options", "One to a line. With none, the rater types an answer.")


class CheckForm(QuestionForm):
    options = LinesField("Options", "One to a line.")
    accepted = LinesField("Accepted options", "Copy those that let the rater go on.", rows=2)


class TermsForm(forms.Form):
    loaded = forms.JSONField(
        required=False, widget=forms.HiddenInput
    )  # The `fingerprints` that the page was drawn from.
    seed = number("Seed", "The same seed gives the same plan.")

    title = text("Title")
    contact = text("Contact", "Whom people can write to.")
    consent = text("Consent text", rows=9)
    instructions = text("Instructions", "Shown in every round.", rows=6)
    recruitment = forms.ChoiceField(
        label="People come by",
        choices=[("open", "One open link"), ("personal", "Personal links"), ("prolific", "Prolific")],
    )
    place_minutes = number(
        "Minutes without activity", "After these, a person's place can go to someone else."
    )


class SettingsForm(TermsForm):
    systems = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="Two or more."
    )
    unit = forms.ChoiceField(label="Show outputs as", choices=[("text", "Plain text"), ("slide", "Slides")])
    split = forms.ChoiceField(label="Split", choices=[("", "Any"), *Split.choices], required=False)
    papers = LinesField("Only these papers", "One id to a line. Empty means all.", rows=2)
    items = LinesField("Only these items", "ITEM or PAPER/ITEM, one to a line.", rows=2)
    min_items_per_paper = number("Fewest items in a paper", "Shorter papers are left out.")
    anchor_system = forms.ChoiceField(
        label="Give everyone a paper with",
        required=False,
        help_text="For a system that has only a few papers.",
    )

    rounds = number("Rounds a rater", "A round is one item, with several systems' outputs.")
    systems_per_round = number(
        "Systems a round", "Empty means all. With fewer, rounds show balanced subsets.", required=False
    )
    papers_per_rater = number(
        "Papers a rater", "Empty means as few as fit. 0 ignores papers.", required=False
    )
    ratings_per_item = number("Ratings an item", "For each of its systems. The number of places follows.")
    places = number("Places", "Give a number to overrule that.", required=False)

    scale = LinesField(
        "Scale", "A label for each point, from the lowest up. Numbers are reported as they are.", rows=6
    )
    ranking = switch("Raters also rank the outputs")
    comment = switch("Raters may leave a comment in each round")

    practice = switch("Start with a practice round", "Its answers are not kept.")
    attention_checks = number("Attention checks a rater", "A statement that names the answer to choose.")
    attention_failures_allowed = number("Failures allowed", "One more ends the study for that rater.")


class CodesForm(forms.Form):
    complete = text("Finished")
    no_consent = text("No consent")
    screened_out = text("Screened out")
    failed_comprehension = text("Failed comprehension")
    failed_attention = text("Failed attention checks")


LISTS: dict[str, type[forms.Form]] = {
    "screening": CheckForm,
    "background": QuestionForm,
    "comprehension": CheckForm,
}


class Editor(Generic[AnyTerms]):
    """The forms of a design page, as one."""

    def __init__(
        self,
        original: AnyTerms,
        form: type[TermsForm],
        lists: dict[str, type[forms.Form]],
        data: QueryDict | None,
    ) -> None:
        self.original, self.corpus = original, original.corpus
        self.values = original.model_dump()
        initial = self.values | {"loaded": fingerprints(original)}
        self.settings = form(data and data.copy(), initial=initial, use_required_attribute=False)
        self.codes = CodesForm(data, initial=self.values["completion_codes"], prefix="code")
        self.lists: dict[str, BaseFormSet[Any]] = {
            name: forms.formset_factory(entry, extra=0, can_delete=True, max_num=100, absolute_max=100)(
                data, initial=self.values[name] if data is None else None, prefix=name
            )
            for name, entry in lists.items()
        }

    def offer(self, field: str, choices: Sequence[tuple[str, object]]) -> None:
        self.settings.fields[field].choices = choices  # type: ignore[attr-defined]

    def design(self) -> AnyTerms | None:
        """Return the stored design with this page's changes, or None, with each problem beside its field."""
        if (
            self.settings.errors
            or self.codes.errors
            or not all(each.is_valid() for each in self.lists.values())
        ):
            return None
        entries = {name: list(_kept(formset)) for name, formset in self.lists.items()}
        values = self.values | self.settings.cleaned_data | {"completion_codes": self.codes.cleaned_data}
        loaded = values.pop("loaded")
        for name, kept in entries.items():
            values[name] = [{key: form.cleaned_data[key] for key in form.base_fields} for form in kept]
        try:
            edited = self.original.model_validate(values)
            return self._merged(
                edited, loaded if isinstance(loaded, dict) else fingerprints(self.original), entries
            )
        except ValidationError as error:
            for where, what in problems(error):
                self._report(where, what[0].upper() + what[1:] + ".", entries)
            return None

    def _merged(
        self, edited: AnyTerms, loaded: dict[str, str], entries: dict[str, list[forms.Form]]
    ) -> AnyTerms | None:
        """Keep what was saved elsewhere since the page was drawn, unless this page changed the same setting."""
        changes = changes_since(loaded, edited, self.original)
        if not changes.conflicts:
            return self.original.model_validate(self.values | edited.model_dump(include=changes.settings))
        for name in changes.conflicts:
            saved = f"It is now: {describe(self.values[name])}"
            self._report(
                (name,),
                f"Since you opened this page, this was changed elsewhere. {saved} Save again to replace that.",
                entries,
            )
        seen = {
            name: fingerprint
            for name, fingerprint in fingerprints(self.original).items()
            if name in changes.conflicts
        }
        cast(QueryDict, self.settings.data)["loaded"] = json.dumps(loaded | seen)
        return None

    def _report(self, where: tuple[int | str, ...], what: str, entries: dict[str, list[forms.Form]]) -> None:
        match where:
            case (str(name), int(index), str(field), *_) if name in entries:
                entries[name][index].add_error(field, what)
            case (str(name), *_) if name in entries:
                self.lists[name].non_form_errors().append(what)
            case ("completion_codes", str(field)):
                self.codes.add_error(field, what)
            case (str(field), *_) if field in self.settings.fields:
                self.settings.add_error(field, what)
            case ("completion_codes",):
                self.codes.add_error(None, what)
            case _:
                self.settings.add_error(None, what)


def design_editor(study: Study, data: QueryDict | None) -> Editor[Design]:
    editor = Editor(study.design, SettingsForm, {"dimensions": DimensionForm} | LISTS, data)
    task = editor.original.task
    if task == "summary":
        del editor.settings.fields["unit"]
    corpus = study.workspace.corpora.get(name=editor.corpus)
    systems, written = list(available_versions(corpus, task).items()), written_versions(corpus, task)
    editor.offer(
        "systems",
        [(name, version if name in written else f"{version}: no outputs yet") for name, version in systems],
    )
    editor.offer("anchor_system", [("", "No system in particular"), *systems])
    return editor


def _kept(formset: BaseFormSet[Any]) -> Iterator[forms.Form]:
    """Without the entries that were removed, or added and left blank."""
    return (form for form in formset if any(form.cleaned_data.values()) and not form.cleaned_data["DELETE"])
