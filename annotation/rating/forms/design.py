"""The settings of a rating study's design page."""

from django import forms
from django.http import QueryDict

from annotation.forms.design import LISTS, BaseDesignForm, Editor, LinesField, number, switch, text
from annotation.models import Study
from d2s_eval.corpus.models import Split
from d2s_eval.design.protocol import Design
from generation.versions import available_versions, written_versions


class DimensionForm(forms.Form):
    name = text("Name", "For your tables. Raters do not see it.")
    statement = text("Statement", rows=2)
    needs_reference = switch("Ask only where there is a reference")


class DesignForm(BaseDesignForm):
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


def design_editor(study: Study, data: QueryDict | None) -> Editor[Design]:
    editor = Editor(study.design_as(Design), DesignForm, {"dimensions": DimensionForm} | LISTS, data)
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
