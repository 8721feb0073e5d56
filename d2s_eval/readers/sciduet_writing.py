"""Laying papers and decks out as SciDuet-ACL does, so that `sciduet.py` reads them back unchanged."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from d2s_eval.readers.documents import AuthorSlide, Paper, Talk
from d2s_eval.readers.sciduet import SPLITS

FOLDER = "SciDuet-ACL"


def sciduet_files(talks: Iterable[tuple[Talk, Mapping[str, bytes]]]) -> Iterator[tuple[str, bytes]]:
    """Give each file's path and content. A talk comes with the images of its figures, by name."""
    decks = {}
    splits: dict[str, list[str]] = {split: [] for split in SPLITS}
    for talk, images in talks:
        key = talk.paper.key
        yield f"{FOLDER}/paper_jsons/{key}.json", _json(_paper(talk.paper))
        for name, image in images.items():
            yield f"{FOLDER}/{_image_path(key, name)}", image
        decks[key] = {
            "paper_title": talk.paper.title,
            "slides": {each.key: _slide(key, each) for each in talk.deck},
        }
        splits.get(talk.split, []).append(f"{key}\n")
    yield f"{FOLDER}/slides_w_images.json", _json(decks)
    for split, lines in splits.items():
        yield f"{FOLDER}/train-test-split/{split}.txt", "".join(lines).encode()


def _paper(paper: Paper) -> dict[str, Any]:
    """Write a paper as SciDuet does. Each heading is a sentence of its own, so that it is found again."""
    text: list[str] = []
    headers = []
    for section in paper.sections:
        start = len(text)
        text += filter(None, (section.heading, *section.sentences))
        if len(text) > start:
            header = {"section": section.heading, "n": section.number, "start": start, "end": len(text) - 1}
            headers.append(header | ({"level": section.level} if section.level else {}))
    return {
        "title": paper.title,
        "abstract": paper.abstract,
        "text": [{"id": index, "string": sentence} for index, sentence in enumerate(text)],
        "headers": headers,
        "figures": [
            {"filename": f"../{_image_path(paper.key, figure.name)}", "caption": figure.caption}
            for figure in paper.figures
        ],
    }


def _slide(paper: str, slide: AuthorSlide) -> dict[str, Any]:
    return {
        "title": slide.title,
        "text": slide.lines,
        "page_nums": [page - 1 for page in slide.pages],
        "images": [_image_path(paper, name) for name in slide.figures],
    }


def _image_path(paper: str, name: str) -> str:
    return f"figure/image/{paper}/{name}.png"


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode()
