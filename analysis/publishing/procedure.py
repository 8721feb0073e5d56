"""How a study was run, in sentences for a paper. The Methods text and the datasheet are both made of them."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from statistics import median

from analysis.alterations import count_altered
from analysis.looks import count_early_looks
from analysis.models import Analysis
from analysis.publishing import protocol
from analysis.publishing.instruments import quoted
from analysis.publishing.preregistration import standing_of
from annotation.anonymity import hide_names, hide_names_in_reason
from annotation.models import Kind, Rater
from annotation.rating.monitoring import is_collecting
from d2s_eval.design.pay import money
from d2s_eval.stats.blocks import Report
from d2s_eval.stats.report import build_report
from d2s_eval.stats.report.methods import effect_of_exclusions, paragraph
from d2s_eval.stats.report.overview import study_size
from d2s_eval.stats.report.wording import listing
from d2s_eval.wording import counted

Status = Rater.Status
RECRUITED = {
    "prolific": "on Prolific",
    "personal": "by personal invitation, each with a link of their own",
    "open": "through an open link",
}
DEPARTURES = {  # What one person did, and what several did.
    Status.COMPLETE: ("finished", "finished"),
    Status.ACTIVE: ("had not finished", "had not finished"),
    Status.TIMED_OUT: ("left early", "left early"),
    Status.SCREENED_OUT: ("was screened out", "were screened out"),
    Status.FAILED_COMPREHENSION: ("failed the comprehension test", "failed the comprehension test"),
    Status.FAILED_ATTENTION: ("failed the attention checks", "failed the attention checks"),
    Status.RETURNED: (
        "had their submission returned or rejected",
        "had their submissions returned or rejected",
    ),
    Status.WITHDRAWN: ("withdrew, which erased their answers", "withdrew, which erased their answers"),
}
MOST_REASONS = 5


def report_of(analysis: Analysis) -> Report:
    return build_report(analysis.result, labels=analysis.labels, procedure=procedure_of(analysis))


def procedure_of(analysis: Analysis) -> list[str]:
    """Return the paragraphs that open a study's Methods text. Nothing is known of an uploaded table's study."""
    if analysis.plan_id is None or not analysis.is_ready or analysis.result["status"] == "no_ratings":
        return []
    told, design = Procedure(analysis), analysis.design
    return [
        paragraph(told.recruitment(), told.pay(), told.background()),
        paragraph(told.materials(), protocol.rounds(design), told.alterations()),
        paragraph(protocol.questions(design)),
        paragraph(protocol.training(design), protocol.checks(design), told.exclusions(), told.size()),
        paragraph(told.stages(), told.looks(), told.registration()),
    ]


class Procedure:
    """What the platform recorded of the study behind a finished analysis."""

    def __init__(self, analysis: Analysis) -> None:
        assert analysis.plan is not None
        self.analysis, self.plan, self.study = analysis, analysis.plan, analysis.cohort.study
        self.design, self.result = analysis.design, analysis.result
        self.is_real = analysis.kind == Kind.REAL

    @cached_property
    def raters(self) -> list[Rater]:
        return list(self.analysis.raters.only("kind", "number", "status", "seconds_worked", "answers"))

    @cached_property
    def analysed(self) -> list[Rater]:
        rounds = self.analysis.raters.filter(submissions__pk__lte=self.analysis.last_submission)
        answered = set(rounds.order_by().values_list("pk", flat=True).distinct())
        return [
            each for each in self.raters if each.pk in answered and str(each) not in self.analysis.exclusions
        ]

    def recruitment(self) -> Iterator[str]:
        if self.is_real:
            yield f"We recruited raters {RECRUITED[self.design.recruitment]}."
        elif self.analysis.kind == Kind.PILOT:
            yield "Raters came by the study's pilot link."
        else:
            yield "The raters were simulated."
        yield from protocol.screening(self.design)
        statuses = Counter(rater.status for rater in self.raters)
        people = f"{len(self.raters):,} {'person' if len(self.raters) == 1 else 'people'}"
        if statuses[Status.COMPLETE] == len(self.raters):
            yield f"In all, {people} gave their consent and finished the study."
        else:
            fates = [
                f"{statuses[each]:,} {verbs[statuses[each] > 1]}"
                for each, verbs in DEPARTURES.items()
                if statuses[each]
            ]
            yield f"Of the {people} who gave their consent, {listing(fates)}."

    def pay(self) -> Iterator[str]:
        times = [each.seconds_worked / 60 for each in self.raters if each.status == Status.COMPLETE]
        minutes = round(median(times), 1) if times else 0
        took = f"Those who finished worked for a median of {minutes:g} minute{'' if minutes == 1 else 's'}"
        if not self.is_real:
            return
        if (pay := self.design.pay) is None:
            yield from [f"{took}."] if minutes else []
            yield "[Say whether and how raters were paid: the design does not.]"
            return
        screened = money(pay.for_screening(len(self.design.screening)), pay.currency)
        yield (
            f"The reward was {pay} for an estimated {counted(pay.minutes, 'minute')}, and partial work earned its "
            + (
                f"share; anyone who was screened out earned {screened}."
                if self.design.screening
                else "share."
            )
        )
        if minutes:
            yield f"{took}, which makes {money(pay.hourly(minutes), pay.currency)} an hour."

    def background(self) -> Iterator[str]:
        for question in self.design.background:
            counts = Counter(rater.answers.get(question.text) for rater in self.analysed)
            if chosen := [
                f"“{option}” ({counts[option]:,})" for option in question.options if counts[option]
            ]:
                yield f"Asked “{question.text}”, the raters in the analysis answered {listing(chosen)}."

    def materials(self) -> Iterator[str]:
        design = self.design
        if protocol.is_d2s(design):
            yield "The design follows the human evaluation of Sun et al. (2021)."
        names = [self.analysis.labels.get(system, system) for system in design.systems]
        verb = "compared" if len(names) > 1 else "evaluated"
        yield f"We {verb} the {protocol.plural(design)} of {counted(len(names), 'system')}: {listing(names)}."
        yield from protocol.sampling(design)

    def alterations(self) -> Iterator[str]:
        if altered := count_altered(self.plan):
            yield f"The formatting of {counted(altered, 'output')} was evened out before raters saw it."

    def exclusions(self) -> Iterator[str]:
        if excluded := self.result["exclusions"]["raters"]:
            mask = hide_names(self.study)
            given = (self.analysis.exclusions[rater] for rater in excluded)
            reasons = Counter(
                " ".join(hide_names_in_reason(each, mask).split()).rstrip(".") for each in given
            )
            told = [f"“{reason}” ({count:,})" for reason, count in reasons.most_common(MOST_REASONS)]
            if others := len(reasons) - len(told):
                told.append(counted(others, "other"))
            why = f"reasons {listing(told)}" if len(told) > 1 else f"reason {quoted(reasons)}"
            yield f"We excluded {counted(len(excluded), 'rater')}, for the {why}. {effect_of_exclusions(self.result)}"
        else:
            yield "No rater's answers were excluded."
        if partial := sum(rater.status != Status.COMPLETE for rater in self.analysed):
            yield f"We kept the finished rounds of {counted(partial, 'rater')} who did not reach the end."

    def size(self) -> Iterator[str]:
        yield f"In the data that we analysed, {study_size(self.result)}."  # type: ignore[arg-type]

    def stages(self) -> Iterator[str]:
        if not self.is_real:
            return
        batches = list(self.plan.batches.defer("planner").select_related("look"))
        if not self.plan.stages:
            total = self.plan.places.count()
            added = sum(batch.size for batch in batches[1:])
            if self.study.events.filter(action="add_places").exists():
                yield (
                    f"The study had {counted(total, 'place')} for raters, of which we added "
                    f"{added or 'some'} after it had opened."
                )
            else:
                yield f"The study's size, {counted(total, 'place')} for raters, was fixed before it opened."
            finished = sum(rater.status == Status.COMPLETE for rater in self.raters)
            if finished < total and not is_collecting(self.study):
                yield f"We closed it when {finished:,} of them had been finished."
            return
        yield from protocol.stopping(self.design, self.plan.stages)
        if retired := [name for name in batches[0].systems if name not in batches[-1].systems]:
            yield f"The rule retired {listing(retired)} before the last stage that ran."
        stage, look = len(batches), getattr(batches[-1], "look", None)
        if is_collecting(self.study):
            return
        if look is None:
            yield f"We closed the study during stage {stage}, before the rule had stopped it."
        elif look.open_pairs:
            still_open = f"{len(look.open_pairs):,} of {counted(look.pairs, 'comparison')}"
            yield f"The budget was spent after stage {stage}, with {still_open} still open."
        else:
            yield f"The study stopped after stage {stage}, when every comparison was settled."

    def looks(self) -> Iterator[str]:
        if not self.is_real:
            return
        if is_collecting(self.study):
            yield "These results are from an interim look: collection had not ended."
        apart = "Apart from the rule's own looks, the" if self.plan.stages else "The"
        if count := count_early_looks(self.analysis.cohort):
            yield (
                f"{apart} results or the answers were viewed {'once' if count == 1 else f'{count:,} times'} before "
                "collection ended, and the tests do not allow for that."
            )
        else:
            yield f"{apart} platform logged no look at the results before collection ended."

    def registration(self) -> Iterator[str]:
        if not self.is_real or (standing := standing_of(self.study)).latest is None:
            return
        record = standing.latest
        yield (
            f"We exported a pre-registration on {record.day}, before the study opened (SHA-256 of the design: "
            f"{record.sha256}) [add the registry and its link]."
        )
        if standing.changes:
            yield f"The study that opened differed from it in {listing(standing.changes)}."
        else:
            yield "The study opened with exactly that design."
