"""A workspace that has one of everything, and a neighbour that has nothing."""

from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from analysis import analyses
from analysis.filtering import labels, versions
from analysis.judges.endpoints import add_judge
from analysis.judges.uploads import upload_scores
from analysis.publishing.preregistration import preregister
from annotation import lifecycle, survey
from annotation.authoring import commissioning
from annotation.cohorts import find_cohort
from annotation.labelling import projects
from annotation.models import Kind
from d2s_eval.accounts import access
from d2s_eval.accounts.models import Role, Workspace
from d2s_eval.corpus.models import Picture
from d2s_eval.design.files import revised
from d2s_eval.design.labelling import Labelling
from d2s_eval.jobs.queueing import cancel
from d2s_eval.readers.documents import AuthorSlide, ItemOutputs, Paper, Section, Talk
from generation.decks.editing import create_deck
from generation.importing import import_outputs, import_talks
from generation.imports.background import start_import
from generation.models import Output
from generation.training import start_training
from tests.api.client import LABELS, NOTES, RATINGS
from tests.building import finish, join, make_researcher, make_rows, make_study, work
from tests.picturing import make_rendering
from tests.rating.test_viewer import deck_study
from tests.tiny_documents import deck_pdf, import_files, pair

MARK = "qqq"  # In every name and text of the workspace, so that a leak can be searched for.


def scores_of(judge):
    return "judge,item,system,score\n" + "".join(f"{judge},i{item},{MARK}-a,{item}\n" for item in range(6))


class World:
    def __init__(self):
        self.workspace = workspace = Workspace.objects.create(name=MARK)
        self.owner = make_researcher(workspace, f"owner@{MARK}.org", Role.OWNER)
        self.member = make_researcher(workspace, f"member@{MARK}.org")
        self.outsider = make_researcher(Workspace.objects.create(name="other"), "owner@other.org", Role.OWNER)

        paper = Paper(MARK, MARK, MARK, (Section("1", MARK, (f"About {MARK}.",)),))
        self.talk = Talk(paper, "train", (AuthorSlide("1", MARK, (MARK, f"More {MARK}"), (1,)),))
        talks = import_talks(workspace, f"{MARK}-talks", [self.talk])
        talks.papers.create(key=f"{MARK}-val", split="val", content=talks.papers.get().content)
        training = start_training(workspace, "bertsummext")
        cancel(training.job)
        rows = [replace(row, source=MARK) for row in make_rows(systems=[f"{MARK}-a", f"{MARK}-b"])]
        study = make_study(workspace, f"{MARK}-open", rows=rows, places=4)
        draft = make_study(workspace, f"{MARK}-draft", rows=rows, open=False, recruitment="personal")
        registered = preregister(draft)
        lifecycle.redesign(draft, revised(draft.design, {"seed": 1}))
        preregister(draft)
        (personal,) = lifecycle.make_personal_links(draft, [MARK])
        finish(join(study))
        self.rater = join(study)
        closed = lifecycle.clone_study(study, f"{MARK}-closed")
        lifecycle.open_study(closed)
        finish(join(closed))
        lifecycle.close_study(closed)
        for name in (f"{MARK}-judge", f"{MARK}-second"):
            add_judge(workspace, name, "local", MARK)
            scores = upload_scores(find_cohort(closed), f"{name}.csv", scores_of(f"{name}-table").encode())
        spans = {"type": "spans", "name": MARK, "text": MARK}
        marked = make_study(workspace, f"{MARK}-marked", rows=rows, places=1, questions=[spans])
        finish(join(marked))
        analyses.analyse_study(marked, Kind.REAL)
        analysis = analyses.analyse_study(study, Kind.REAL)
        work()
        table = analyses.analyse_upload(workspace, f"{MARK}.csv", RATINGS.encode(), {})
        task = commissioning.create_task(talks, instructions=MARK)
        (writer,) = commissioning.add_writers(task, [MARK])

        project = lifecycle.create_study(workspace, f"{MARK}-lines", Labelling(corpus=talks.name))
        unopened = lifecycle.create_study(workspace, f"{MARK}-unopened", Labelling(corpus=talks.name))
        label_set = labels.import_labels(
            workspace, labels.read_label_set(f"{MARK}.csv", LABELS.encode(), MARK)[0]
        )
        versions.start_training(workspace, feature_set="paper")
        versions.start_applying(talks)
        work()
        lifecycle.open_study(project)
        join(project)

        files = [
            *pair(f"{MARK}-pair"),
            (f"{MARK}-lone.pdf", deck_pdf()),
            (f"{MARK}-notes.md", NOTES.encode()),
        ]
        uploaded = import_files(workspace, files, f"{MARK}-papers").corpus
        slides = [ItemOutputs("1", f"{MARK}-pair", "", "", "", rows[0].outputs)]
        reader = join(make_study(workspace, uploaded.name, rows=slides, rounds=1))
        pictured = deck_study(
            workspace, name=f"{MARK}-pictured", decks={"items": 2, "pages": 2, "width": 160}
        )
        for _ in range(2):
            deck = create_deck(talks.papers.first(), [MARK], "bartsumm-untrained")
            cancel(deck.jobs.get())

        # What the tables of requests write between braces.
        self.names = {
            "open": study.name,
            "draft": draft.name,
            "closed": closed.name,
            "marked": marked.name,
            "judge": f"{MARK}-judge",
            "scores": scores.pk,
            "talks": talks.name,
            "system": f"{MARK}-a",
            "rival": f"{MARK}-b",
            "paper": talks.papers.first().pk,
            "item": talks.items.slides().get().pk,
            "output": Output.objects.filter(pk__in=study.raters.values("submissions__ratings__slot__output"))[
                0
            ].pk,
            "uploaded": uploaded.name,
            "document": uploaded.documents.decks().get().pk,
            "notes": uploaded.documents.without_deck().get().pk,
            "lone_deck": uploaded.documents.get(paper=None).pk,
            "picture": Picture.objects.first().pk,
            "rendering": make_rendering(uploaded, MARK).pk,
            "upload": start_import(workspace, f"{MARK}-queued", rows, f"{MARK}.csv", {}).pk,
            "reader_code": reader.code,
            "viewer_code": join(pictured).code,
            "deck": deck.pk,
            "slide": deck.slides.get().pk,
            "rater": self.rater.pk,
            "analysis": analysis.pk,
            "table": table.pk,
            "job": start_training(workspace, "retriever").job_id,
            "training": training.pk,
            "project": project.name,
            "unopened": unopened.name,
            "line": projects.lines_of(project).first().pk,
            "labels": label_set.pk,
            "training_set": talks.training_sets.last().pk,
            "personal": personal.pk,
            "registered": registered.pk,
            "unused": import_outputs(workspace, f"{MARK}-unused", rows, "outputs.csv").corpus.name,
            "task": task.pk,
            "writer": writer.pk,
            "colleague": make_researcher(workspace, f"colleague@{MARK}.org").pk,
            "token": access.create_token(self.owner, MARK)[0].pk,
            "now": timezone.now().isoformat(),
            "step": survey.step_key(self.rater),
            "access_code": access.invite(workspace, Role.MEMBER).split("/")[-2],
            "link_code": lifecycle.shared_link(study, Kind.REAL).code,
            "rater_code": self.rater.code,
            "writer_code": writer.code,
        }

    def fill(self, value):
        """Put the world's names into the texts of a value."""
        match value:
            case str():
                return value.format(**self.names)
            case dict():
                return {key: self.fill(each) for key, each in value.items()}
            case list() | tuple():
                return type(value)(map(self.fill, value))
        return value


@contextmanager
def undone():
    """Whatever the block does to the database is rolled back."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
