"""Naming the system of each file whose rows name none, and telling apart files that name the same one."""

import re
from collections import defaultdict
from collections.abc import Sequence

from d2s_eval.readers.outputs.items import identity
from d2s_eval.readers.outputs.names import is_shard, path_names, shared_start, system_names
from d2s_eval.readers.outputs.parts import Part
from d2s_eval.readers.outputs.rows import UNNAMED

TIMESTAMP = re.compile(r"[._-]?\d{4}-\d\d-\d\dT[\d:.+-]+")


def name_systems(parts: Sequence[Part], around: str) -> list[str]:
    """Give every row's outputs their system, and return notes on the files that had to be told apart."""
    unnamed = [part for part in parts if systems_of(part) == [UNNAMED] and not part.system]
    by_path = (
        dict(zip(map(id, unnamed), system_names([each.name for each in unnamed], around), strict=True))
        if unnamed
        else {}
    )
    groups = defaultdict(list)
    for part in parts:
        if len(systems := systems_of(part)) == 1:
            groups[systems[0] or part.system or by_path[id(part)]].append(part)
    notes = []
    whole_paths = dict(zip(map(id, parts), path_names([part.name for part in parts]), strict=True))
    for system, group in groups.items():
        names = [system] * len(group)
        if len(group) > 1 and _are_other_tasks(group):
            _mark_tasks(group)
            notes.append(
                f"The files of {system} use the same ids for other prompts, so each id starts with its file's name."
            )
        elif len(group) > 1 and _are_other_runs(group):
            names = [whole_paths[id(part)] for part in group]
            if id(group[0]) not in by_path:
                notes.append(
                    f"Several files have {system}'s outputs for one item, so each is a system named for its file."
                )
        for part, name in zip(group, names, strict=True):
            name = part.rows[0].name("system", name)
            for row in part.rows:
                row.outputs = dict.fromkeys([name], *row.outputs.values())
    return notes


def systems_of(part: Part) -> list[str]:
    return list(dict.fromkeys(system for row in part.rows for system in row.outputs))


def _are_other_tasks(group: Sequence[Part]) -> bool:
    """Tell whether the files share ids, and each such id has another prompt in each file."""
    prompts = defaultdict(list)
    for part in group:
        for key, prompt in {identity(row): row.prompt_key() for row in part.rows if row.key}.items():
            prompts[key].append(prompt)
    recurring = [each for each in prompts.values() if len(each) > 1]
    return bool(recurring) and all(all(each) and len(set(each)) == len(each) for each in recurring)


def _are_other_runs(group: Sequence[Part]) -> bool:
    """Tell whether the files have different outputs for one item, and so are not pieces of one run."""
    if all(is_shard(part.name) for part in group):
        return False
    seen: dict[object, tuple[Part, object]] = {}
    for part in group:
        for row in part.rows:
            key = identity(row) if row.key else row.prompt_key() or row.number
            other, outputs = seen.setdefault(key, (part, row.outputs))
            if other is not part and (outputs != row.outputs or key == row.number):
                return True
    return False


def _mark_tasks(group: Sequence[Part]) -> None:
    """Start each id with its file's name, less the time of the run, which would differ between systems."""
    names = [TIMESTAMP.sub("", part.name.rpartition(".")[0]) for part in group]
    start = names[0][: shared_start(names)].rfind("/") + 1
    for part, name in zip(group, names, strict=True):
        for row in part.rows:
            row.key = row.name("item", f"{name[start:]}/{row.key}") if row.key else ""
