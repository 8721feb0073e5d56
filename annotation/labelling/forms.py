from django import forms
from django.http import QueryDict

from annotation.forms.design import LISTS, BaseDesignForm, Editor, LinesField, number, switch, text
from annotation.models import Study
from d2s_eval.corpus.models import Corpus, Split
from d2s_eval.design.labelling import Labelling
from d2s_eval.identifiers.names import NameField
from generation.versions import written_versions


class ProjectForm(BaseDesignForm):
    authors = switch("The authors' own slides")
    systems = forms.MultipleChoiceField(
        label="Systems' outputs",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Annotators are not told who wrote a line. This measures how much each system makes up.",
    )
    split = forms.ChoiceField(choices=[("", "Any"), *Split.choices], required=False)
    papers = LinesField("Only these papers", "One id to a line. Empty means all.", rows=2)

    labels_per_line = number("Labels a line")
    lines_per_annotator = number("Most lines an annotator")
    selection = forms.ChoiceField(
        label="Offer lines",
        choices=[("random", "At random"), ("least_sure", "Where the filter is least sure")],
    )
    random_share = forms.FloatField(
        help_text="With the latter, this share is still random. The filter is evaluated on it alone."
    )
    retrain_every = number("Retrain the filter every", "This many labels. 0 means never.")
    instructions = text("Guidelines", "Shown above the lines. Plain text or Markdown.", rows=6)


class NewProjectForm(forms.Form):
    name = NameField(help_text="Annotators never see it.")
    corpus = forms.ModelChoiceField(Corpus.objects.none(), empty_label=None, to_field_name="name")
    papers = forms.CharField(
        required=False,
        help_text="Their ids, with spaces between. Empty means the train split, or all if there is none.",
    )


def project_editor(study: Study, data: QueryDict | None) -> Editor[Labelling]:
    editor = Editor(study.design_as(Labelling), ProjectForm, LISTS, data)
    corpus = study.workspace.corpora.get(name=editor.corpus)
    editor.offer("systems", list(written_versions(corpus).items()))
    return editor
