"""The scores of one system, and the leaderboard of all."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import Exists, OuterRef

from analysis.scoring.scope import Scope
from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Task
from d2s_eval.engine.metrics.names import RougeKind, rouges_of
from d2s_eval.engine.systems import installed_systems
from d2s_eval.errors import Refusal
from generation.models import Output, SystemVersion
from generation.versions import Models, written_versions

if TYPE_CHECKING:
    from analysis.scoring.sheets import Sheet


def usual_task(workspace: Workspace, corpus: str = "", system: str = "") -> Task:
    """Choose slides, unless the system (or, with none named, the whole corpus) has written only summaries."""
    name = re.sub("@[0-9]+$", "", system)
    filters = {"item__corpus__name": corpus, "version__system__name": name}
    outputs = Output.objects.filter(
        item__corpus__workspace=workspace, **{field: value for field, value in filters.items() if value}
    )
    if task := next((task for task in Task if outputs.filter(item__task=task).exists()), None):
        return task
    return Task(spec.task) if (spec := installed_systems().get(name)) else Task.SLIDE


def versions_in(scope: Scope) -> dict[str, SystemVersion]:
    """Name the versions that have outputs for the items. A system's current one is NAME, and its second NAME@2."""
    current = written_versions(scope.corpus, scope.task).values()
    outputs = Output.objects.filter(version=OuterRef("pk"), item__in=scope.items)
    versions = SystemVersion.objects.filter(Exists(outputs), system__workspace=scope.corpus.workspace_id)
    return {
        each.system.name if each in current else _numbered(each): each
        for each in versions.select_related("system").order_by("system", "-number")
    }


def scored_version(scope: Scope, system: str) -> SystemVersion:
    """Find a version by NAME or NAME@NUMBER. If it has no outputs, the refusal says what to run."""
    scope.check()
    versions = versions_in(scope)
    if version := ({_numbered(each): each for each in versions.values()} | versions).get(system):
        return version
    versions = written_versions(scope.corpus, scope.task)
    models = Models(scope.corpus.workspace)
    if system in models.writing(scope.task) and scope.items.with_document(scope.task).exists():
        choice = [f"--split {scope.split}"] if scope.split else []
        choice += [f"--paper {key}" for key in scope.papers]
        advice = (
            f"Run: d2s-eval generate --system {' '.join([system, '--corpus', str(scope.corpus), *choice])}"
        )
    elif system in models.ready and (task := models.ready[system].task) != scope.task:
        advice = f"It writes {Task(task).plural}."
    else:
        known = ", ".join(versions) or "none"
        advice = f"Systems with outputs in {scope.whole()}: {known}. `d2s-eval outputs import` adds more."
    version = versions.get(system)
    named = f"Version {version.number} of {version}, its current one," if version else f"“{system}”"
    raise Refusal(f"{named} has no outputs for {scope}. {advice}")


def ranked_versions(scope: Scope, against: str = "", all_versions: bool = False) -> list[SystemVersion]:
    """List each system's current version, or all its versions, and the one to compare with."""
    rival = scored_version(scope, against) if against else None
    versions = versions_in(scope).items()
    return [each for name, each in versions if all_versions or name == each.system.name or each == rival]


def chosen_rouge(task: str, name: str = "") -> RougeKind:
    kinds = rouges_of(task)
    if kind := next((each for each in kinds if name in ("", each.name)), None):
        return kind
    names = ", ".join(each.name for each in kinds)
    raise Refusal(f"“{name}” is no ROUGE of {Task(task).plural}. Choose from: {names}.")


def system_scores(scope: Scope, system: str, against: str = "") -> dict[str, Any]:
    versions = [scored_version(scope, name) for name in (system, against) if name]
    if len(set(versions)) < len(versions):
        raise Refusal(
            f"“{system}” and “{against}” are both version {versions[0].number}. "
            "After training, generate again, so that the new version has outputs to compare."
        )
    items = scope.items.count()
    sheet, *rival = _sheets(scope, versions, items)
    return {
        **scope.describe(),
        "items": items,
        **sheet.summarise(),
        "by_deck": sheet.by_deck() if scope.task == Task.SLIDE and sheet.coverage["papers"] else None,
        "comparison": sheet.compare(*rival) if rival else None,
    }


def leaderboard(
    scope: Scope, against: str = "", rouge: str = "", all_versions: bool = False
) -> dict[str, Any]:
    """Rank systems within groups that wrote the very same items. The group with most items comes first.

    Each is compared with the system `against`, or else with the leader, on the items that the two share.
    """
    kind = chosen_rouge(scope.task, rouge)
    items = scope.items.count()
    sheets = _sheets(scope, ranked_versions(scope, against, all_versions), items)
    rows = {sheet: sheet.summarise() for sheet in sheets}
    by_items = defaultdict(list)
    for sheet in sorted(rows, key=lambda sheet: -(rows[sheet]["metrics"][kind.ranks_by]["value"] or 0)):
        by_items[frozenset(sheet.papers)].append(sheet)
    groups = sorted(by_items.values(), key=lambda group: -len(group[0].papers))

    baseline = next((sheet for group in groups for sheet in group if not sheet.sees_reference), None)
    if against:
        version = scored_version(scope, against)
        baseline = next(sheet for sheet in rows if sheet.version == version)
    for sheet, row in rows.items():
        row["comparison"] = sheet.compare(baseline) if baseline and sheet is not baseline else None
    return {
        **scope.describe(),
        "items": items,
        "rouge": kind.name,
        "unscored": sum(sheet.coverage["unscored"] for sheet in rows),
        "against": baseline.identify() if baseline else None,
        "groups": [[rows[sheet] for sheet in group] for group in groups],
    }


def _sheets(scope: Scope, versions: Sequence[SystemVersion], items: int) -> list["Sheet"]:
    from analysis.scoring.sheets import Sheet

    current = written_versions(scope.corpus, scope.task).values()
    return [Sheet(version, scope, items=items, is_current=version in current) for version in versions]


def _numbered(version: SystemVersion) -> str:
    return f"{version.system.name}@{version.number}"
