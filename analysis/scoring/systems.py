"""The scores of one system, and the leaderboard of all."""

from collections import defaultdict
from typing import Any

from analysis.scoring.scope import Scope
from d2s_eval.errors import Refusal
from engine.systems import SYSTEMS
from generation.models import SystemVersion
from generation.versions import written_versions


def scored_version(scope: Scope, system: str) -> SystemVersion:
    """The system's newest version in the corpus. If it has nothing to score, the refusal says what to run."""
    scope.check()
    versions = written_versions(scope.corpus)
    version = versions.get(system)
    if version and version.outputs.filter(item__in=scope.items).exists():
        return version
    if system in SYSTEMS:
        choice = [f"--split {scope.split}"] * bool(scope.split) + [f"--paper {key}" for key in scope.papers]
        advice = (
            f"Run: d2s-eval generate --system {' '.join([system, '--corpus', str(scope.corpus), *choice])}"
        )
    else:
        advice = f"Systems with outputs in {scope.corpus}: {', '.join(versions) or 'none'}. `d2s-eval outputs import` adds more."
    named = f"Version {version.number} of {version}, its newest," if version else f"“{system}”"
    raise Refusal(f"{named} has no outputs for {scope}. {advice}")


def system_scores(scope: Scope, system: str, against: str = "") -> dict[str, Any]:
    from analysis.scoring.sheets import Sheet

    sheet = Sheet(scored_version(scope, system), scope)
    return {
        **scope.describe(),
        "items": scope.items.count(),
        **sheet.summarise(),
        "by_deck": sheet.by_deck() if sheet.coverage["papers"] else None,
        "comparison": sheet.compare(Sheet(scored_version(scope, against), scope)) if against else None,
    }


def leaderboard(scope: Scope, against: str = "", rouge: str = "paper") -> dict[str, Any]:
    """Systems are ranked only within a group that wrote the very same items. The largest set comes first.

    Each is compared with the system `against`, or else with the first, on the items that the two share.
    """
    from analysis.scoring.sheets import Sheet

    sheets = [Sheet(version, scope) for version in written_versions(scope.corpus).values()]
    rows = {sheet: sheet.summarise() for sheet in sheets if any(sheet.coverage.values())}
    by_items = defaultdict(list)
    for sheet in sorted(rows, key=lambda sheet: -(rows[sheet]["metrics"][f"{rouge}_rouge1_f"]["value"] or 0)):
        by_items[frozenset(sheet.papers)].append(sheet)
    groups = sorted(by_items.values(), key=lambda group: -len(group[0].papers))

    baseline = groups[0][0] if groups else None
    if against:
        version = scored_version(scope, against)
        baseline = next(sheet for sheet in rows if sheet.version == version)
    for sheet, row in rows.items():
        row["comparison"] = sheet.compare(baseline) if baseline and sheet is not baseline else None
    return {
        **scope.describe(),
        "items": scope.items.count(),
        "unscored": sum(sheet.coverage["unscored"] for sheet in rows),
        "against": baseline.identify() if baseline else None,
        "groups": [[rows[sheet] for sheet in group] for group in groups],
    }
