"""Use a stored release's data as its researchers and raters would, and print what they see, as JSON.

This runs in `d2s-eval shell`, in a folder that has the tiny checkpoints.
"""

import io
import json

import pytest
from django.test import Client
from django.test.utils import setup_test_environment
from pptx import Presentation

from analysis.filtering import versions
from annotation.models import Rater
from d2s_eval.accounts.models import Workspace
from d2s_eval.jobs.models import Job
from generation.decks.models import Deck
from generation.models import Output
from tests.building import finish, link_of, work
from tests.labelling.projects import label_all
from tests.operations.make_release import PROLIFIC_ID, use_small_models


def page(client, path):
    response = client.get(path, follow=True)
    assert response.status_code == 200, path
    return response.getvalue()


def signed_in(workspace):
    client = Client()
    client.force_login(workspace.researchers.get(role="owner"), "django.contrib.auth.backends.ModelBackend")
    return client


def run_queue():
    """Run the queued jobs. Each needs trained weights, which only the database has."""
    before = list(Output.objects.values_list("pk", flat=True))
    queued = list(Job.objects.filter(status=Job.Status.QUEUED).values_list("pk", flat=True))
    work()
    written = Output.objects.exclude(pk__in=before)
    return {"jobs": len(queued), "written": {each.version.system.name: each.text for each in written}}


def apply_filters(lab):
    corpus, predicted = lab.corpora.get(name="demo"), {}
    for version in lab.filter_versions.all():
        corpus.training_sets.all().delete()
        versions.promote(lab, version)
        versions.start_applying(corpus)
        work()
        slides = corpus.training_sets.get().slides.order_by("item")
        predicted[str(version)] = [each for slide in slides for each in slide.probabilities]
    return predicted


def download_deck(lab):
    deck = Deck.objects.get(paper__corpus__workspace=lab)
    slides = Presentation(io.BytesIO(page(signed_in(lab), f"/slides/{deck.pk}/deck.pptx"))).slides
    return "\n".join(shape.text for slide in slides for shape in slide.shapes if shape.has_text_frame)


def open_pages(workspace):
    """Open the pages of all that the workspace holds, and return each analysis's report and first result."""
    client = signed_in(workspace)
    decks = Deck.objects.filter(paper__corpus__workspace=workspace)
    for rows in (workspace.studies, workspace.corpora, workspace.filter_versions, workspace.trainings, decks):
        for row in rows.all():
            page(client, row.get_absolute_url())
    for path in ("/", "/jobs/", "/systems/", "/labelling/", "/filter/", "/analyses/"):
        page(client, path)
    reports = {}
    for analysis in workspace.analyses.all():
        page(client, analysis.get_absolute_url())
        work()  # Opening an outdated analysis computes it again.
        files = f"/analyses/{analysis.pk}/files"
        reports[analysis.title] = {
            "html": page(client, f"{files}/report.html").decode(),
            "earlier": json.loads(page(client, f"{files}/earlier-results.json")),
        }
    return reports


def carry_on(lab):
    """A Prolific rater comes back by the study's link, and an annotator by their own address."""
    study = lab.studies.get(name="styled")
    rater = study.raters.get(identity__prolific_id__iexact=PROLIFIC_ID)
    annotator = Rater.objects.get(study__workspace=lab, study__name="lines", status=Rater.Status.ACTIVE)
    for each in (rater, annotator):  # They have long been away.
        Client().post(f"{each.get_absolute_url()}back/", {"again": "on"})
        each.refresh_from_db()
    arrival = Client().get(link_of(study), {"PROLIFIC_PID": PROLIFIC_ID.upper()}, follow=True)
    return {
        "is_recognised": arrival.redirect_chain[-1][0] == rater.get_absolute_url(),
        "round": arrival.text,
        "batch": page(Client(), annotator.get_absolute_url()).decode(),
        "statuses": [finish(rater).status, label_all(annotator).status],
    }


def main():
    setup_test_environment()
    use_small_models(pytest.MonkeyPatch())
    lab = Workspace.objects.get(name="lab")
    seen = {
        "queue": run_queue(),
        "reports": open_pages(lab) | open_pages(Workspace.objects.get(name="qqq")),
        "deck": download_deck(lab),
        "raters": carry_on(lab),
        "filters": apply_filters(lab),
    }
    print(json.dumps(seen))
