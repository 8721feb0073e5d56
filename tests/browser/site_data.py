"""The data on the server that browser tests share. `build` runs in that installation's shell."""

import json
from pathlib import Path

from django.core.management import call_command
from django.test.utils import setup_test_environment
from django.urls import reverse

from analysis.analyses import analyse_study
from annotation import lifecycle
from annotation.authoring import commissioning
from annotation.models import Kind
from annotation.rating.models import Rating
from d2s_eval.accounts.access import create_token
from d2s_eval.accounts.models import Workspace
from d2s_eval.engine.embedder import Embedder
from generation.decks.models import Deck
from tests import word_vectors
from tests.browser.deck_data import deck_studies
from tests.browser.question_data import asking_studies
from tests.building import finish, join, link_of, make_researcher, make_study
from tests.installation import ROOT
from tests.labelling.projects import make_project

EMAIL = "first@example.org"
QUESTIONS = [{"text": "Your field?", "options": ["NLP", "Vision"]}, {"text": "Your town?"}]
AWKWARD = ["<img src=x onerror=alert(1)> & <b>bold</b>", "😀 שלום עולם", "=1+1", "Plain words"]
CODE = "for n in ns:\n    total += n\n\n\tprint(2**3)  # Done."
AS_WRITTEN = [
    CODE,
    "17. That is prime.",
    "- 9 degrees",
    "Avg. gain of 0.4; std. dev. 0.2",
    "Hello\nשלום, עולם!",
    "",
]


def build():
    """Store the data, and print an API token and the path of each page."""
    setup_test_environment()
    Embedder.embed = word_vectors.embed
    workspace, _ = Workspace.objects.get_or_create(name="default")
    _, token = create_token(make_researcher(workspace, EMAIL), "Tests")
    paths = forms_that_save(workspace) | uploaded_studies(workspace) | asking_studies(workspace)
    paths |= deck_studies(workspace)
    print(json.dumps({"token": token, "paths": paths}))


def forms_that_save(workspace):
    project = make_project(workspace, labels_per_line=5)
    corpus = workspace.corpora.get(name="demo")
    (writer,) = commissioning.add_writers(commissioning.create_task(corpus), ["Ada"])
    deck = Deck.objects.create(paper=corpus.papers.first())
    for position, title in enumerate(["Aim", "Method"], start=1):
        deck.slides.create(position=position, title=title)
    rated = make_study(workspace, "rated", places=2)
    for _ in range(2):
        finish(join(rated))
    Rating.objects.update(score=1)
    make_study(workspace, "draft", open=False)
    return {
        "round": link_of(make_study(workspace, "rounds", places=20, comment=True)),
        "questions": link_of(make_study(workspace, "questions", places=20, background=QUESTIONS)),
        "batch": link_of(project),
        "writer": writer.get_absolute_url(),
        "deck": deck.get_absolute_url(),
        "tags": reverse("error-analysis", args=[analyse_study(rated, Kind.REAL).pk]),
        "design": "/studies/draft/design/",
    }


def uploaded_studies(workspace):
    """Make studies of awkward texts from files, by the commands."""
    awkward = [
        {"paper": "demo-1", "item": item, "system": f"s{number}", "text": text}
        for item in range(8)
        for number, text in enumerate(AWKWARD)
    ]
    written = [
        {"item": 1, "system": f"w{n}", "source": CODE, "text": text} for n, text in enumerate(AS_WRITTEN)
    ]
    for name, rows in (("awkward", awkward), ("written", written)):
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Path("slide.toml").write_text('unit = "slide"')

    call_command("corpus", "import", str(ROOT / "fixtures" / "demo"), "--name", "awkward")
    options = {
        "awkward": "--outputs awkward.jsonl --raters 20 --rounds 2",
        "text": "--outputs written.jsonl",
        "slide": "--corpus text --config slide.toml",
    }
    paths = {}
    for name, given in options.items():
        call_command("study", "create", name, *given.split())
        lifecycle.open_study(study := workspace.studies.get(name=name))
        paths[name] = link_of(study)
    return paths
