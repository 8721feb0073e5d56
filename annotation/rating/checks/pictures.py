"""Checks of outputs that raters see as pictures: names on their pages, and rounds that would mix them with texts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from annotation.rating.checks.findings import Finding, some, some_items
from annotation.rating.planning import DraftPlan
from d2s_eval.corpus.models import Page
from d2s_eval.web.downloads import in_batches
from generation.imports.own_decks import AUTHOR
from generation.models import Output

Renderings = Mapping[tuple[int, str], int]  # By item and system.
SHORTEST_NAME = 3  # A system called "A" would be found on every page.


def renderings_of(draft_plan: DraftPlan) -> Renderings:
    names = {version.pk: name for name, version in draft_plan.versions.items()}
    drawn = {item.id for item in draft_plan.frame.candidates}
    outputs = Output.objects.filter(rendering__corpus=draft_plan.corpus, version__in=names)
    rows = outputs.values_list("item", "version", "rendering")
    return {(item, names[version]): rendering for item, version, rendering in rows if item in drawn}


def check_pictures(draft_plan: DraftPlan, renderings: Renderings) -> Iterator[Finding]:
    if renderings:
        yield from _mixed(draft_plan, renderings)
        yield from _names(draft_plan, renderings)


def _mixed(draft_plan: DraftPlan, renderings: Renderings) -> Iterator[Finding]:
    items = draft_plan.frame.candidates
    if mixed := [
        each for each in items if len({(each.id, system) in renderings for system in each.writers}) > 1
    ]:
        yield Finding(
            "error",
            f"Some systems have pictures and others have text on {some_items(mixed)}, so raters could tell them "
            "apart. Compare systems of one kind.",
        )


def _names(draft_plan: DraftPlan, renderings: Renderings) -> Iterator[Finding]:
    pages = defaultdict(list)
    stored = Page.objects.filter(rendering__corpus=draft_plan.corpus).exclude(text="")
    for rendering, number, text in in_batches(stored, "rendering", "number", "text"):
        pages[rendering].append((number, text))
    for system, version in draft_plan.versions.items():
        own = [
            (item, renderings[item.id, system])
            for item in draft_plan.frame.candidates
            if (item.id, system) in renderings
        ]
        pattern = _pattern(system)
        places = [
            f"page {number} of {item.key}"
            for item, rendering in own
            for number, text in pages[rendering]
            if pattern and pattern.search(text)
        ]
        if places:
            yield Finding(
                "warning", f"{version} has its own name on {some(places, 'page')}. Raters may guess."
            )
        if unread := [item for item, rendering in own if not pages[rendering]]:
            yield Finding(
                "note",
                f"No text could be read from the pictures of {version} on {some_items(unread)}. "
                "Look through them for its name.",
            )


def _pattern(system: str) -> re.Pattern[str] | None:
    """Match a name however its words are joined: "ppt_agent" as "PPTAgent", and as "PPT Agent"."""
    name = re.sub(r" \(.*\)$", "", system)
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    if len("".join(words)) < SHORTEST_NAME or name == AUTHOR:
        return None
    joined = r"[\W_]{0,2}".join(map(re.escape, words))
    return re.compile(rf"(?<![^\W_]){joined}(?![^\W_])", re.IGNORECASE)
