"""A third type of study, in which each person answers one question. It shows what a new type has to provide."""

from annotation import survey
from annotation.forms.survey import QuestionsForm
from annotation.lifecycle import changing
from annotation.models import Study
from annotation.study_types import StudyType
from annotation.work import SAME_PLACE, Step
from d2s_eval.design.parts import Lines
from d2s_eval.design.protocol import BaseDesign, Question


class Poll(BaseDesign):
    systems: Lines = ()
    question: Question

    @property
    def work_steps(self):
        return range(1, 2)

    @property
    def length(self):
        return "One question"


class Voting:
    def has_room(self, plan):
        return True

    def admit(self, rater):
        rater.save()
        return True

    def offer(self, rater):
        return SAME_PLACE

    def resume(self, rater):
        rater.save()

    def step(self, rater, number, data=None):
        form = QuestionsForm([rater.plan.design.question], data=data, initial=rater.draft)
        return Step("survey/questions.html", form, lambda: survey.advance(rater, answers=form.cleaned_data))

    def done(self, rater):
        return "1 vote" if rater.answers else ""

    def erase(self, rater):
        """Do nothing, since every withdrawal empties `Rater.answers`."""


class PollType(StudyType):
    name, design_class, work = "poll", Poll, Voting()
    person, has_pilot, header_template = "voter", False, "labelling/header.html"
    list_route, overview_route, raters_route = "studies", "recruit", "recruit"

    def create(self, study):
        study.plan = study.plans.create(task=study.task, settings=study.settings, frame={})
        study.save()

    def redesign(self, study, design, by):
        with changing(study, "redesigned", Study.Status.DRAFT):
            study.settings = design.model_dump(mode="json")
            self.create(study)

    def prepare_preview(self, study):
        """Do nothing, since a poll always has a plan."""

    def open(self, study, by):
        with changing(study, "opened", Study.Status.DRAFT):
            study.status = Study.Status.OPEN

    def progress(self, cohort):
        return cohort.raters.count()


STUDY_TYPE = PollType()
