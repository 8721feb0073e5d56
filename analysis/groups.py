"""The groups into which items' metadata splits a study's results."""

from collections import defaultdict

from annotation.models import Plan
from annotation.rating.models import Round
from d2s_eval.corpus.models import Item
from d2s_eval.errors import Refusal
from d2s_eval.stats.limits import MAX_GROUPS

ItemName = tuple[str, str]  # The keys of its paper and of itself, as in the tables of answers.


def splitting_fields(plan: Plan | None) -> list[str]:
    """Name the fields that split a plan's items into a few groups. One that differs for every item is an id."""
    return _splitting(_metadata(plan))


def groups_of(plan: Plan | None, by: str) -> dict[ItemName, str]:
    """Return each item's value of a field, which is empty where it has none."""
    metadata = _metadata(plan)
    if by not in (fields := _splitting(metadata)):
        advice = f"Choose from: {', '.join(fields)}." if fields else "They have no metadata that does."
        raise Refusal(f"“{by}” does not split this study's items into 2 to {MAX_GROUPS} groups. {advice}")
    return {item: values.get(by, "") for item, values in metadata.items()}


def _metadata(plan: Plan | None) -> dict[ItemName, dict[str, str]]:
    if plan is None:
        return {}
    items = Item.objects.filter(pk__in=Round.objects.filter(place__plan=plan).values("item"))
    return {
        (paper or "", key): values
        for paper, key, values in items.values_list("paper__key", "key", "metadata")
    }


def _splitting(metadata: dict[ItemName, dict[str, str]]) -> list[str]:
    values = defaultdict(list)
    for own in metadata.values():
        for name, value in own.items():
            values[name].append(value)
    groups = {name: len(set(each)) + (len(each) < len(metadata)) for name, each in values.items()}
    return sorted(name for name, count in groups.items() if 2 <= count <= min(MAX_GROUPS, len(metadata) - 1))
