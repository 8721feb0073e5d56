"""The scores of one system, and the leaderboard of all."""

import re
from collections import defaultdict
from typing import Any

from analysis.scoring.scope import Scope
from d2s_eval.errors import Refusal
from generation.models import SystemVersion
from generation.versions import Models, written_versions


def versions_in(scope: Scope) -> dict[str, SystemVersion]:
    """Each system's newest version in the corpus, if that has outputs for any of the items."""
    versions = written_versions(scope.corpus).items()
    return {
        name: version for name, version in versions if version.outputs.filter(item__in=scope.items).exists()
    }


def scored_version(scope: Scope, system: str) -> SystemVersion:
    """The system's newest version in the corpus, or for NAME@2 its second. A refusal says what to run."""
    scope.check()
    if version := versions_in(scope).get(system):
        return version
    if numbered := re.fullmatch(r"(.+)@([0-9]{1,9})", system):
        earlier = SystemVersion.objects.filter(system__name=numbered[1], number=int(numbered[2]))
        if version := earlier.filter(outputs__item__in=scope.items).first():
            return version
    versions = written_versions(scope.corpus)
    version = versions.get(system)
    if system in Models(scope.corpus.workspace).ready and scope.items.with_document().exists():
        choice = [f"--split {scope.split}"] * bool(scope.split) + [f"--paper {key}" for key in scope.papers]
        advice = (
            f"Run: d2s-eval generate --system {' '.join([system, '--corpus', str(scope.corpus), *choice])}"
        )
    else:
        known = ", ".join(versions) or "none"
        advice = f"Systems with outputs in {scope.corpus}: {known}. `d2s-eval outputs import` adds more."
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

    Each is compared with the system `against`, or else with the leader, on the items that the two share.
    """
    from analysis.scoring.sheets import Sheet

    sheets = [Sheet(version, scope) for version in versions_in(scope).values()]
    rows = {sheet: sheet.summarise() for sheet in sheets}
    by_items = defaultdict(list)
    for sheet in sorted(rows, key=lambda sheet: -(rows[sheet]["metrics"][f"{rouge}_rouge1_f"]["value"] or 0)):
        by_items[frozenset(sheet.papers)].append(sheet)
    groups = sorted(by_items.values(), key=lambda group: -len(group[0].papers))

    baseline = next((sheet for group in groups for sheet in group if not sheet.sees_reference), None)
    if against:
        version = scored_version(scope, against)
        if (baseline := next((sheet for sheet in rows if sheet.version == version), None)) is None:
            raise Refusal(
                "The leaderboard holds each system's newest version. Compare an earlier one with --system."
            )
    for sheet, row in rows.items():
        row["comparison"] = sheet.compare(baseline) if baseline and sheet is not baseline else None
    return {
        **scope.describe(),
        "items": scope.items.count(),
        "unscored": sum(sheet.coverage["unscored"] for sheet in rows),
        "against": baseline.identify() if baseline else None,
        "groups": [[rows[sheet] for sheet in group] for group in groups],
    }
