"""The data behind `test_saving.py`: one of every form that saves as it goes. Run in an installation's shell."""

import json

from django.test.utils import setup_test_environment
from django.urls import reverse

from analysis.analyses import analyse_study
from annotation.authoring import commissioning
from annotation.models import Kind, Rating
from d2s_eval.accounts.models import Workspace
from d2s_eval.engine.embedder import Embedder
from generation.decks.models import Deck
from tests import word_vectors
from tests.building import finish, join, link_of, make_researcher, make_study
from tests.labelling.projects import make_project

QUESTIONS = [{"text": "Your field?", "options": ["NLP", "Vision"]}, {"text": "Your town?"}]


def build():
    """Print the address of each form."""
    setup_test_environment()
    Embedder.embed = word_vectors.embed
    workspace, _ = Workspace.objects.get_or_create(name="default")
    make_researcher(workspace, "first@example.org")

    project = make_project(workspace, labels_per_line=5)
    corpus = workspace.corpora.get(name="demo")
    (writer,) = commissioning.add_writers(commissioning.create_task(corpus), ["Ada"])
    deck = Deck.objects.create(paper=corpus.papers.first())
    for position, title in enumerate(["Aim", "Method"], start=1):
        deck.slides.create(position=position, title=title)
    rated = make_study(workspace, "rated", places=1)
    finish(join(rated))
    Rating.objects.update(score=1)

    addresses = {
        "round": link_of(make_study(workspace, "rounds", places=20, comment=True)),
        "questions": link_of(make_study(workspace, "questions", places=20, background=QUESTIONS)),
        "batch": link_of(project),
        "writer": writer.get_absolute_url(),
        "deck": deck.get_absolute_url(),
        "tags": reverse("error-analysis", args=[analyse_study(rated, Kind.REAL).pk]),
    }
    print(json.dumps(addresses))
