"""The settings of a rating study's design page."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict

from annotation.forms.design import LISTS, BaseDesignForm, Editor, LinesField, number, switch
from annotation.models import Study
from annotation.rating.forms.questions import QuestionList
from d2s_eval.corpus.models import Split
from d2s_eval.design.merging import QUESTION
from d2s_eval.design.protocol import Design
from d2s_eval.design.question_lists import in_shorthand, listed
from generation.versions import available_versions, written_versions


class DesignForm(BaseDesignForm):
    systems = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    unit = forms.ChoiceField(
        label="Show outputs as",
        choices=[
            ("text", "Text"),
            ("slide", "Slides"),
            ("deck", "Decks"),
            ("poster", "Posters"),
            ("picture", "Pictures"),
        ],
    )
    display = forms.TypedChoiceField(
        label="Draw texts",
        choices=[
            ("written", "As written"),
            ("markdown", "As Markdown"),
            ("code", "As code"),
        ],
        required=False,
        empty_value="written",
        help_text="For outputs, prompts, sources and references. Markdown has tables and mathematics.",
    )
    split = forms.ChoiceField(label="Split", choices=[("", "Any"), *Split.choices], required=False)
    papers = LinesField("Only these papers", "One id to a line. Empty means all.", rows=2)
    items = LinesField("Only these items", "ITEM or PAPER/ITEM, one to a line.", rows=2)
    min_items_per_paper = number("Fewest items in a paper", "Shorter papers are left out.")
    anchor_system = forms.ChoiceField(
        label="Give everyone a paper with",
        required=False,
        help_text="For a system that has only a few papers.",
    )

    rounds = number("Rounds a rater", "A round is one item, with one or more of its outputs.")
    systems_per_round = number(
        "Systems a round", "Empty means all. 1 is one at a time, and 2 is pairs.", required=False
    )
    papers_per_rater = number(
        "Papers a rater", "Empty means as few as fit. 0 ignores papers.", required=False
    )
    ratings_per_item = number(
        "Ratings an item",
        "Empty means one where there are items to spare, and more for a share. The number of places follows.",
        required=False,
    )
    places = number("Places", "Give a number to overrule that.", required=False)

    difference = forms.FloatField(
        label="Smallest difference that matters",
        required=False,
        help_text="In points of a scale or a slider. For a choice, it is a lead in wins: 0.2 is 60% against 40%.",
    )
    primary_questions = LinesField(
        "Primary questions",
        "Their names, one to a line. Empty means all of the first one's type that need no reference.",
        rows=2,
    )
    budget = number(
        "Budget, in places",
        "They open in stages, until every pair is settled. Leave Places empty.",
        required=False,
    )
    stages = number("Stages", "The most that the budget is split into.")
    claim = forms.TypedChoiceField(
        label="Results must hold for",
        choices=[("holds", "New raters too"), ("these_raters", "These raters only")],
        required=False,
        empty_value="holds",
        help_text="Both are about new items. “These raters only” often stops sooner, and suits chosen experts, "
        "but other people might judge otherwise.",
    )

    practice = switch("Start with a practice round", "Its answers are not kept.")
    attention_checks = number(
        "Attention checks a rater", "An extra question that names the answer to choose."
    )
    attention_failures_allowed = number("Failures allowed", "One more ends the study for that rater.")


class DesignEditor(Editor[Design]):
    """The page always lists the questions. A design in shorthand stays so, for as long as the shorthand can say it."""

    def __init__(self, stored: Design, data: QueryDict | None) -> None:
        super().__init__(listed(stored), DesignForm, LISTS, data)
        self.stored = stored
        self.questions = QuestionList(self.values["questions"], data)

    def design(self) -> Design | None:
        design = super().design()
        if design is None or self.stored.questions:
            return design
        return self.stored if design.model_dump() == self.values else in_shorthand(design)

    def parts(self) -> list[forms.Form]:
        return [*self.questions.forms, *super().parts()]

    def problems(self) -> Iterator[str]:
        """List the page's errors, each with where it is."""
        yield from self.questions.errors
        numbered = {form.prefix: f"Question {n}, " for n, form in enumerate(self.questions.forms, start=1)}
        for form in (*self.parts(), *(form for formset in self.lists.values() for form in formset)):
            for name, errors in form.errors.items():
                label = form[name].label if name in form.fields else "Settings"
                yield f"{numbered.get(form.prefix, '')}{label}: {errors[0]}"

    def _entered(self) -> dict[str, Any]:
        return super()._entered() | {"questions": [form.cleaned_data for form in self.questions.forms]}

    def _validated(self, values: dict[str, Any]) -> Design | None:
        if not values["questions"]:
            self.questions.errors.append("Add at least one question.")
            return None
        return super()._validated(values)

    def _report(self, where: tuple[int | str, ...], what: str) -> None:
        listed_forms = self.questions.forms
        what = re.sub(r"`(\w+)`", self._label, what)
        match where:
            case ("questions", int(index), str(field), *within) if field in listed_forms[index].fields:
                line = f"Line {within[0] + 1}: " if within and isinstance(within[0], int) else ""
                listed_forms[index].add_error(field, line + what)
            case ("questions", int(index), *_):
                listed_forms[index].add_error(None, what)
            case ("questions",):
                self.questions.errors.append(what)
            case (str(setting),) if setting.startswith(QUESTION):
                self.questions.errors.append(f"The question “{setting.removeprefix(QUESTION)}”: {what}")
            case _:
                super()._report(where, what)

    def _label(self, setting: re.Match[str]) -> str:
        """Call a setting what the page calls it."""
        labels = (form[setting[1]].label for form in self.parts() if setting[1] in form.fields)
        return f"“{next(labels, setting[1])}”"


def design_editor(study: Study, data: QueryDict | None) -> DesignEditor:
    editor = DesignEditor(study.design_as(Design), data)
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
