"""The judges' report in a terminal, for the commands that wait for it."""

from analysis.judges.overview import compare_judges
from analysis.terminal import print_report
from annotation.cohorts import Cohort
from d2s_eval.errors import Refusal
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import print_json


def print_comparison(cohort: Cohort, *, as_json: bool) -> None:
    # The raters' own analysis may have to come first.
    while job := (comparison := compare_judges(cohort)).job:
        see_through(job)
    if not comparison.report:
        raise Refusal(
            f"No judge or metric has answers about {cohort.study}. `d2s-eval judges --help` says how."
        )
    if as_json:
        print_json(comparison.result)
    else:
        print_report(comparison.report)
