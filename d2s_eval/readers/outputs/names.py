"""What the names of files and folders say: which system wrote a file, and which files hold no outputs."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

ROLE_WORDS = {
    "source": "src|sources?|inputs?|articles|documents",
    "title": "questions?|prompts?|instructions?|queries",
    "reference": "refs?|references?|gold|targets?|tgt|ground[_-]?truth|(reference|gold)[_-](answer|output)s?",
}
LISTED_NAMES = 20
SPLIT = "(test|dev|val|valid|validation|eval|train)"
FORMAT = re.compile(r"\.(txt|text|out|hyp|md|csv|tsv|xlsx|jsonl?|ndjson)$", re.IGNORECASE)
SHARD = re.compile(r"[._-]?(\d+-of-\d+|(?<![a-z])(part|shard|chunk|rank)[_-]?\d+)$", re.IGNORECASE)
GENERIC = re.compile(
    rf"({SPLIT}|model|system|generated|data|[._-]|(out|output|pred|prediction|hyp|generation|result|answer|sample"
    r"|response)s?)*",
    re.IGNORECASE,
)
DOT = re.compile(r"(?<!\d)\.|\.(?!\d)")  # The dot of "gpt-3.5" parts nothing.


def natural(name: str) -> list[tuple[int, str]]:
    """Return a key that sorts "2" before "10"."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", name)]


def listed_names(names: Sequence[str]) -> str:
    more = f" and {len(names) - LISTED_NAMES:,} more" if len(names) > LISTED_NAMES else ""
    return ", ".join(names[:LISTED_NAMES]) + more


def shared_start(names: Sequence[Sequence[str]]) -> int:
    """Count the parts, or the letters, that all the names start with."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*names, strict=False))))


def roles_of(paths: Sequence[str]) -> list[str]:
    """Tell for each path whether it is named as the sources, prompts or references, or else return "text".

    Where a folder holds the references, a file called "refA" among the systems is one of them.
    """
    folders = [path.split("/")[:-1] for path in paths]
    shared = shared_start(folders)
    by_folder = [next(filter(None, map(_folder_role, each[shared:])), "") for each in folders]
    by_file = list(map(file_role, paths))
    taken = set(by_folder)
    return [
        folder or (file if file and file not in taken else "text")
        for folder, file in zip(by_folder, by_file, strict=True)
    ]


def _folder_role(name: str) -> str:
    return next((role for role, words in ROLE_WORDS.items() if re.fullmatch(words, name, re.IGNORECASE)), "")


def file_role(path: str) -> str:
    """Match whole parts of a name, since "no_source" and "short_prompt" are likely to be systems."""
    name = path.rpartition("/")[2]
    parts = [
        re.sub(r"(?<!no)(?<!with)(?<!without)-(?=(src|ref[A-Z]?)$)", ".", part) for part in name.split(".")
    ]
    parts = ".".join(parts).split(".")
    for role, words in ROLE_WORDS.items():
        pattern = rf"({SPLIT}[_-])?({words})([_-]?[a-d0-9]|[_-]{SPLIT})?"
        if "hyp" not in parts[:-1] and any(re.fullmatch(pattern, part, re.IGNORECASE) for part in parts):
            return role
    return ""


def distinct_stems(paths: Sequence[str]) -> list[str]:
    """Drop from the files' names their format, and the dotted parts that they all start or end with."""
    stems = [SHARD.sub("", FORMAT.sub("", path.rpartition("/")[2])) for path in paths]
    return [".".join(parts) for parts in _distinct([DOT.split(stem) for stem in stems])]


def system_names(paths: Sequence[str], around: str) -> list[str]:
    """Name each file's system for its folder, if it has one of its own, or else for the file.

    `around` names the folder that they are all in.
    """
    stems = distinct_stems(paths)
    folders = ["/".join(parts) for parts in _distinct([path.split("/")[:-1] for path in paths])]
    if len(set(folders)) > 1:
        recurs = max(Counter(stem for _, stem in set(zip(folders, stems, strict=True))).values()) > 1
        if recurs or len(set(folders)) == len(folders):
            return [folder or stem for folder, stem in zip(folders, stems, strict=True)]
    if len(set(stems)) == 1:
        names = [stems[0], *reversed(PurePosixPath(paths[0] + "_").parent.parts), FORMAT.sub("", around)]
        return [next((name for name in names if not GENERIC.fullmatch(name)), stems[0] or "outputs")] * len(
            paths
        )
    return stems


def path_names(paths: Sequence[str]) -> list[str]:
    """Name files by all that tells their paths apart."""
    folders = _distinct([path.split("/")[:-1] for path in paths], keep=0)
    stems = distinct_stems(paths)
    stems = stems if len(set(stems)) > 1 else [""] * len(stems)
    names = ["/".join(filter(None, [*folder, stem])) for folder, stem in zip(folders, stems, strict=True)]
    return names if all(names) and len(set(names)) == len(names) else list(paths)


def shared_parts(path: str, other: str) -> int:
    """Count the parts of two paths that are the same, such as a language pair."""
    return len(set(re.split(r"[./]", path)) & set(re.split(r"[./]", other)))


def is_shard(path: str) -> bool:
    return bool(SHARD.search(FORMAT.sub("", path)))


def _distinct(names: Sequence[list[str]], keep: int = 1) -> list[list[str]]:
    """Drop the parts that all the names start or end with, leaving each at least `keep` parts."""
    if len(set(map(tuple, names))) == 1:
        return list(names) if keep else [[] for _ in names]
    spare = max(min(map(len, names)) - keep, 0)
    start = min(shared_start(names), spare)
    end = min(shared_start([name[::-1] for name in names]), spare - start)
    return [name[start : len(name) - end] for name in names]
