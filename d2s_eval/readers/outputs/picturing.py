"""Giving items the files of their decks and sources. A file that cannot be used is named, and the rest go on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from d2s_eval.readers.documents import ItemOutputs, Pictures
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import key_of
from d2s_eval.readers.outputs.files import Files
from d2s_eval.readers.outputs.picture_folders import SOURCE_NAME, stem
from d2s_eval.readers.outputs.picture_paths import PictureFinder
from d2s_eval.wording import counted

REFERENCE = "reference"


@dataclass
class Pictured:
    items: list[ItemOutputs]
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def with_pictures(items: list[ItemOutputs], finder: PictureFinder, sources: Files | None) -> Pictured:
    """Find the files of the outputs and the sources that are paths. `sources` has a PDF for each item."""
    result = Pictured(items)
    tables = {system: table for item in items for system, table in item.files.items()}
    first_table = next(iter(tables.values()), "")
    systems = {
        system
        for system, table in tables.items()
        if finder.are_paths((item.outputs.get(system, "") for item in items), table)
    }
    if systems and finder.are_paths((item.reference for item in items), first_table):
        items = [_reference_as_system(item, first_table) for item in items]
        systems.add(REFERENCE)
        result.notes.append(f"The references are decks, so they enter as one more system, “{REFERENCE}”.")
    has_source_paths = finder.are_paths((item.source for item in items), first_table)
    finder.expect(item.source for item in items if has_source_paths)
    if systems:
        finder.expect(item.outputs.get(system, "") for item in items for system in systems)
        blank = sum(not item.outputs.get(each, "-").strip() for item in items for each in systems)
        if blank:
            result.notes.append(f"{counted(blank, 'path')} left blank: those systems sit those items out.")
        result.items = [_with_decks(item, systems, finder, result.failures) for item in items]
    if sources:
        _add_given_sources(result, sources, finder)
    elif finder.are_paths((item.source for item in result.items), first_table):
        _add_named_sources(result, finder, first_table, is_required=bool(systems))
    if bare := [item.key for item in result.items if not item.outputs]:
        result.notes.append(
            f"Left out, with no output: {counted(len(bare), 'item')} ({', '.join(bare[:5])})."
        )
        result.items = [item for item in result.items if item.outputs]
    return result


def _reference_as_system(item: ItemOutputs, table: str) -> ItemOutputs:
    outputs, files = {REFERENCE: item.reference} | item.outputs, {REFERENCE: table} | item.files
    return replace(item, reference="", outputs=outputs, files=files)


def _with_decks(
    item: ItemOutputs, systems: set[str], finder: PictureFinder, failures: list[str]
) -> ItemOutputs:
    outputs, pictures, source = {}, {}, item.source
    for system, text in item.outputs.items():
        if system not in systems:
            outputs[system] = text
        elif SOURCE_NAME.fullmatch(system):
            source = text
        elif text.strip():
            try:
                pictures[system] = finder.find(text.strip(), item.files[system])
                outputs[system] = text
            except InputError as error:
                failures.append(f"{error}.")
    files = item.files | {system: each.path for system, each in pictures.items()}
    return replace(item, source=source, outputs=outputs, pictures=pictures, files=files)


def _add_named_sources(result: Pictured, finder: PictureFinder, table: str, *, is_required: bool) -> None:
    items, failures = [], []
    for item in result.items:
        try:
            found = finder.find(item.source.strip(), table) if item.source.strip() and item.outputs else None
            items.append(replace(item, source="", source_pictures=found))
        except InputError as error:
            failures.append(item.source_failure(error))
    if is_required or any(item.source_pictures for item in items):
        result.items, result.failures = items, result.failures + failures
    else:
        result.notes.append(
            "The sources look like paths, but none of the files is there, so they are kept as text."
        )


def _add_given_sources(result: Pictured, sources: Files, finder: PictureFinder) -> None:
    """Match each source to the item, or the paper, that it is named for. A lone source is a lone item's."""
    by_name = {key(name): name for key in (key_of, stem) for name in sources.pictures}
    by_name = {key.casefold(): name for key, name in by_name.items()} | by_name
    is_alone = len(sources.pictures) == len({item.paper or item.key for item in result.items}) == 1
    lone = next(iter(sources.pictures)) if is_alone else None
    keys = ((item.key, item.paper, item.key.casefold(), item.paper.casefold()) for item in result.items)
    names = [next(filter(None, map(by_name.get, each)), lone) for each in keys]
    if result.items and not any(names):
        example = f"{result.items[0].paper or result.items[0].key}.pdf"
        raise InputError(sources.name, f"has no file that is named for an item, such as {example}")
    items = []
    for item, name in zip(result.items, names, strict=True):
        try:
            items.append(
                replace(item, source="", source_pictures=_source(name, sources, finder)) if name else item
            )
        except InputError as error:
            result.failures.append(item.source_failure(error))
    lacking = [item.key for item, name in zip(result.items, names, strict=True) if not name]
    unused = sorted({*sources.pictures, *sources.found} - set(names))
    result.items = items
    result.notes += [
        f"{what}: {_some(which)}."
        for what, which in (("Items that no source is named for", lacking), ("Sources of no item", unused))
        if which
    ]


def _source(name: str, sources: Files, finder: PictureFinder) -> Pictures:
    own_name = f"sources/{name}"  # An output may have the same path.
    return finder.take(name, [own_name], {own_name: sources.pictures[name]})


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")
