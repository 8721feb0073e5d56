"""The parts of the design page that every type of study has. Forms only collect values: the design holds the rules."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Generic, cast

from django import forms
from django.conf.locale import LANG_INFO
from django.forms.formsets import BaseFormSet
from django.http import QueryDict
from pydantic import ValidationError

from d2s_eval.design.errors import problems
from d2s_eval.design.merging import changes_since, describe, fingerprints, merged, settings_of
from d2s_eval.design.protocol import AnyDesign
from d2s_eval.languages import ENGLISH, LANGUAGES, Language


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


class QuestionForm(forms.Form):
    text = text("Question")
    options = LinesField("Options", "One to a line. With none, the rater types an answer.")


class CheckForm(QuestionForm):
    options = LinesField("Options", "One to a line.")
    accepted = LinesField("Accepted options", "Copy those that let the rater go on.", rows=2)


def _language_name(code: Language) -> str:
    name = LANG_INFO[code]["name"]
    return str(name) if code == ENGLISH else f"{name} (model-translated)"


class BaseDesignForm(forms.Form):
    # The `fingerprints` of the design that the page was drawn from.
    loaded = forms.JSONField(required=False, widget=forms.HiddenInput)
    seed = number("Seed", "The same seed gives the same plan.")

    language = forms.ChoiceField(
        choices=[(code, _language_name(code)) for code in LANGUAGES],
        required=False,
        help_text="Of raters' pages. Saving also translates the texts and questions that you have left as they came.",
    )
    title = text("Title")
    contact = text("Contact", "Whom people can write to.")
    consent = text("Consent text", "Plain text or Markdown.", rows=9)
    instructions = text("Instructions", "Shown in every round. Plain text or Markdown.", rows=6)
    recruitment = forms.ChoiceField(
        label="People come by",
        choices=[("open", "One open link"), ("personal", "Personal links"), ("prolific", "Prolific")],
    )
    place_minutes = number(
        "Minutes without activity", "After these, a person's place can go to someone else."
    )

    def clean_language(self) -> str:
        return str(self.cleaned_data["language"] or self.initial["language"])


class CodesForm(forms.Form):
    complete = text("Finished")
    no_consent = text("No consent")
    screened_out = text("Screened out")
    failed_comprehension = text("Failed comprehension")
    failed_attention = text("Failed attention checks")


class PayForm(forms.Form):
    reward = forms.DecimalField(required=False, help_text="For someone who finishes, such as 4.50.")
    currency = text("Currency", "Such as GBP or USD.")
    minutes = number("Minutes", "How long you expect it to take.", required=False)

    def pay(self) -> dict[str, Any] | None:
        return (
            self.cleaned_data if any(each not in (None, "") for each in self.cleaned_data.values()) else None
        )


LISTS: dict[str, type[forms.Form]] = {
    "screening": CheckForm,
    "background": QuestionForm,
    "comprehension": CheckForm,
}


class Editor(Generic[AnyDesign]):
    """All the forms of a design page, validated together."""

    def __init__(
        self,
        original: AnyDesign,
        form: type[BaseDesignForm],
        lists: dict[str, type[forms.Form]],
        data: QueryDict | None,
    ) -> None:
        self.original, self.corpus = original, original.corpus
        self.values = original.model_dump()
        initial = self.values | {"loaded": fingerprints(original)}
        self.settings = form(data and data.copy(), initial=initial, use_required_attribute=False)
        self.codes = CodesForm(data, initial=self.values["completion_codes"], prefix="code")
        self.pay = PayForm(data, initial=self.values["pay"], prefix="pay")
        self.lists: dict[str, BaseFormSet[Any]] = {
            name: forms.formset_factory(entry, extra=0, can_delete=True, max_num=100, absolute_max=100)(
                data, initial=self.values[name] if data is None else None, prefix=name
            )
            for name, entry in lists.items()
        }
        self._entries: dict[str, list[forms.Form]] = {}  # Those of each list that are kept.

    def offer(self, field: str, choices: Sequence[tuple[str, object]]) -> None:
        self.settings.fields[field].choices = choices  # type: ignore[attr-defined]

    def design(self) -> AnyDesign | None:
        """Return the stored design with this page's changes, or None, with each problem beside its field."""
        if (edited := self.edited()) is None:
            return None
        loaded = self.settings.cleaned_data["loaded"]
        loaded = loaded if isinstance(loaded, dict) else fingerprints(self.original)
        changes = changes_since(loaded, edited, self.original)
        if changes.conflicts:
            self._report_conflicts(changes.conflicts, loaded)
            return None
        return self._validated(merged(self.original, edited, changes))

    def edited(self) -> AnyDesign | None:
        """Return the design that the page holds, without regard to what was saved since it was drawn."""
        if any(form.errors for form in self.parts()) or not all(
            each.is_valid() for each in self.lists.values()
        ):
            return None
        return self._validated(self._entered())

    def parts(self) -> list[forms.Form]:
        return [self.settings, self.codes, self.pay]

    def _entered(self) -> dict[str, Any]:
        values = self.values | self.settings.cleaned_data | {"completion_codes": self.codes.cleaned_data}
        values["pay"] = self.pay.pay()
        del values["loaded"]
        for name, formset in self.lists.items():
            self._entries[name] = kept = list(_kept(formset))
            values[name] = [{key: form.cleaned_data[key] for key in form.base_fields} for form in kept]
        return values

    def _validated(self, values: dict[str, Any]) -> AnyDesign | None:
        try:
            return self.original.model_validate(values)
        except ValidationError as error:
            for where, what in problems(error):
                self._report(where, what[0].upper() + what[1:] + ".")
            return None

    def _report_conflicts(self, names: list[str], loaded: dict[str, str]) -> None:
        """Show what was saved elsewhere, and note that it has been seen, so that saving again replaces it."""
        stored, seen = settings_of(self.original), fingerprints(self.original)
        for name in names:
            saved = f"It is now: {describe(stored[name])}" if name in stored else "It was removed or renamed."
            self._report(
                (name,),
                f"Since you opened this page, this was changed elsewhere. {saved} Save again to replace that.",
            )
        cast(QueryDict, self.settings.data)["loaded"] = json.dumps(
            loaded | {name: seen.get(name) for name in names}
        )

    def _report(self, where: tuple[int | str, ...], what: str) -> None:
        match where:
            case (str(name), int(index), str(field), *_) if name in self._entries:
                self._entries[name][index].add_error(field, what)
            case (str(name), *_) if name in self.lists:
                self.lists[name].non_form_errors().append(what)
            case ("completion_codes", str(field)):
                self.codes.add_error(field, what)
            case ("pay", str(field)):
                self.pay.add_error(field, what if self.pay[field].data else "Fill in all three, or none.")
            case (str(field), *_) if field in self.settings.fields:
                self.settings.add_error(field, what)
            case ("completion_codes",):
                self.codes.add_error(None, what)
            case _:
                self.settings.add_error(None, what)


def _kept(formset: BaseFormSet[Any]) -> Iterator[forms.Form]:
    """List a formset's entries, without those that were removed, or added and left blank."""
    return (form for form in formset if any(form.cleaned_data.values()) and not form.cleaned_data["DELETE"])
