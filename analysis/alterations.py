"""Counting the outputs that a plan froze otherwise than as written."""

from analysis.models import AlteredCount
from annotation.models import Plan
from annotation.rating.shown import altered_outputs


def count_altered(plan: Plan | None) -> int:
    """Count a plan's altered outputs. The count reads every slot, so it is stored: added places never change it."""
    if plan is None:
        return 0

    def count() -> int:
        return len({(each.paper, each.item, each.system, each.writer) for each in altered_outputs(plan)})

    known = AlteredCount.objects.filter(plan=plan).first()
    # The count is made before the write begins, since on SQLite a transaction holds up every rater.
    return (known or AlteredCount.objects.get_or_create(plan=plan, defaults={"outputs": count()})[0]).outputs
