"""Putting into words which files and columns were used, and what the outputs lack."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.readers.messages import read_conversation
from d2s_eval.readers.outputs.columns import field_name
from d2s_eval.readers.outputs.names import listed_names
from d2s_eval.readers.outputs.parts import PLURALS, Part
from d2s_eval.readers.outputs.rows import metadata_columns
from d2s_eval.readers.tables.reading import Reading, describe_reading
from d2s_eval.wording import counted

COPY_MARK = re.compile(r"( ?\(\d+\)|[ _-]+(copy|kopie|copie|copia)( \d+)?)+$", re.IGNORECASE)


def describe(
    parts: Sequence[Part], left_out: Mapping[str, str], items: Sequence[ItemOutputs], notes: Sequence[str]
) -> Reading:
    """Describe the reading of all the files. Those that were read alike share their sentences."""
    alike = defaultdict(list)
    for part in parts:
        reading = _describe_part(part)
        alike[
            part.role, reading.encoding, frozenset(reading.used.items()), frozenset(reading.left_out)
        ].append((part, reading))
    used: dict[str, str] = {}
    unused: dict[str, None] = {}
    sentences = []
    for (part, reading), *others in alike.values():
        used, unused = reading.used | used, unused | dict.fromkeys(reading.left_out)
        extent, *rest = reading.sentences
        if others:
            files = [
                f"{each.name} ({counted(len(each.table.rows), 'row')})"
                for each, _ in [(part, reading), *others]
            ]
            extent = f"Read {listed_names(files)} as {reading.encoding}."
        sentences += [extent, *rest] if len(parts) == 1 else [" ".join([extent, *rest])]
    by_reason = defaultdict(list)
    for name, reason in left_out.items():
        by_reason[reason].append(name)
    sentences += [f"Files left out ({reason}): {listed_names(names)}." for reason, names in by_reason.items()]
    gaps = _gaps(
        items, is_wide=any(part.mapping.system_columns for part in parts), is_one_file=len(parts) == 1
    )
    encoding = parts[0].table.encoding if parts else ""
    return Reading(encoding, used, [each for each in unused if each not in used], [*sentences, *notes, *gaps])


def uses_of_pictures(items: Sequence[ItemOutputs]) -> dict[str, str]:
    """Say what becomes of each deck's and each paper's files."""
    uses: dict[str, str] = {}
    for item in items:
        for system, pictures in item.pictures.items():
            uses |= dict.fromkeys(pictures.files, f"output of {system} for {item.key}")
        if item.source_pictures:
            uses |= dict.fromkeys(item.source_pictures.files, f"source of {item.paper or item.key}")
    return uses


def _describe_part(part: Part) -> Reading:
    table, uses = part.table, part.mapping.uses()
    uses = [(column, role) for column, role in uses if column in table.rows.columns]
    notes = []
    raw = [
        each for each, _ in uses if each in table.nested and not any(map(read_conversation, table.rows[each]))
    ]
    if raw:
        notes.append(f"The nested values of {', '.join(map(repr, raw))} are kept, and shown, as JSON.")
    joined = [
        column
        for column, _ in uses
        if column not in table.nested
        and field_name(column) != "turns"
        and any(len(each) > 1 for each in table.lists.get(column, {}).values())
    ]
    if joined:
        notes.append(
            f"The lists in {', '.join(map(repr, joined))} are joined into one text, an entry a line."
        )
    if around := list(dict.fromkeys(f"“{key.partition('.')[0]}”" for key in table.preamble)):
        but = ", but for the system's name" if part.system and not part.mapping.system else ""
        notes.append(f"Fields around the records are left out{but}: {listed_names(around)}.")
    metadata = [(column, "metadata") for column in metadata_columns(table, part.mapping)]
    reading = describe_reading(table, [*uses, *metadata], notes)
    if not part.is_plain_text:
        return reading
    role = "output" if part.role == "text" else PLURALS[part.role].removesuffix("s")
    sentences = [each for each in reading.sentences if not each.startswith("Columns")]
    return replace(
        reading, sentences=[*sentences, f"Each {'line' if part.is_lines else 'file'} is one {role}."]
    )


def _gaps(items: Sequence[ItemOutputs], *, is_wide: bool, is_one_file: bool) -> list[str]:
    """Count empty outputs apart from those that were never written."""
    written = Counter(system for item in items for system in item.outputs)
    empty = Counter(system for item in items for system, text in item.outputs.items() if not text.strip())
    not_run = Counter({system: len(items) - count for system, count in written.items() if count < len(items)})
    notes = []
    if decks := Counter(system for item in items for system in item.pictures):
        notes.append(f"To be shown as pictures: {counted(decks.total(), 'output')} ({_by_system(decks)}).")
        if alike := _alike(items, len(written)):
            notes.append(
                f"These are separate items: {listed_names(alike)}. If two are one, name their files alike."
            )
    if papers := sum(item.source_pictures is not None for item in items):
        notes.append(f"The source is shown as pictures for {counted(papers, 'item')}.")
    if conversations := [turns for item in items for turns in item.turns.values()]:
        notes.append(f"Kept as conversations, turn by turn: {counted(len(conversations), 'output')}.")
        if not any(turn["role"] == "user" for turns in conversations for turn in turns):
            notes.append("They lack the user's turns. Add the file of questions, as the source.")
    if empty:
        instead = "give one row for each output and leave" if is_wide else "leave"
        notes.append(
            f"{counted(empty.total(), 'empty output')} ({_by_system(empty)}). An empty output is shown to raters "
            f"as empty, and scores 0. If a system was never run on an item, {instead} that row out."
        )
    if len(written) > 1 and all(len(item.outputs) == 1 for item in items):
        notes.append(
            "No item has outputs from two systems. Check that their ids or prompts are written alike."
        )
    if not_run:
        lack = (
            "There is no deck" if decks else "The file has no row" if is_one_file else "The files have no row"
        )
        notes.append(
            f"{lack} for {counted(not_run.total(), 'output')} "
            f"({_by_system(not_run)}). A system that has no output for an item sits that round out."
        )
    return notes


def _alike(items: Sequence[ItemOutputs], systems: int) -> list[str]:
    """Find names that differ only in case, punctuation or the mark of a copy, where one lacks some system."""
    groups = defaultdict(list)
    for item in items:
        bare = COPY_MARK.sub("", item.key).casefold()
        groups[item.paper, *re.findall(r"[^\W\d_]|\d+", bare)].append(item)
    return [
        " and ".join(f"“{item.key}”" for item in group[:2])
        for group in groups.values()
        if len(group) > 1 and any(len(item.outputs) < systems for item in group)
    ]


def _by_system(counts: Counter[str]) -> str:
    return ", ".join(f"{system}: {count:,}" for system, count in counts.items())
