"""Potato: twelve Likert schemes on one page."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.load.client import HOST, Failure, hidden_field
from benchmarks.load.tools.base import Rater, Tool
from benchmarks.load.tools.peers import install, scratch, serving
from benchmarks.load.work import QUESTIONS, SCALE, SYSTEMS, Scores, items
from tests.services import free_port

VERSION = "2.12.1"
SCHEMES = [f"{system}_{question}" for system in SYSTEMS for question in QUESTIONS]
LIKERT = {"annotation_type": "likert", "size": len(SCALE), "min_label": "Disagree", "max_label": "Agree"}
CONFIG: dict[str, Any] = {
    "annotation_task_name": "load",
    "task_dir": ".",
    "output_annotation_dir": "answers",
    "data_files": ["items.json"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "user_config": {"allow_all_users": True},
    "annotation_schemes": [LIKERT | {"name": name, "description": name} for name in SCHEMES],
}


@contextmanager
def start() -> Iterator["Potato"]:
    programs, port = install("potato-annotation", VERSION), free_port()
    with scratch() as folder:
        texts = [{"id": item.name, "text": [item.source, *item.outputs.values()]} for item in items()]
        (folder / "items.json").write_text(json.dumps(texts))
        (folder / "config.yaml").write_text(json.dumps(CONFIG))
        arguments = ["start", "config.yaml", "--host", HOST, "--port", str(port)]
        with serving([programs / "potato", *arguments], port, folder) as pid:
            yield Potato(port, pid, folder)


class Potato(Tool):
    def __init__(self, port: int, pid: int, folder: Path) -> None:
        super().__init__(f"Potato {VERSION}", port, [pid])
        self.folder = folder
        self.raters: list[Rater] = []

    async def admit(self, count: int) -> list[Rater]:
        while len(self.raters) < count:
            rater = PotatoRater(self)
            account = {"email": f"rater-{len(self.raters)}", "pass": "a long password"}
            await rater.browser.post_form("/register", account, 302)
            await rater.fetch()
            self.raters.append(rater)
        return self.raters

    async def stored(self) -> list[list[int]]:
        states = [json.loads(file.read_text()) for file in self.folder.glob("answers/*/user_state.json")]
        return [
            [int(value) for _, value in labels]
            for state in states
            for labels in state["instance_id_to_label_to_value"].values()
        ]


class PotatoRater(Rater):
    item = ""

    async def submit(self, scores: Scores) -> None:
        labels = {f"{scheme}:{score}": str(score) for scheme, score in zip(SCHEMES, scores, strict=True)}
        update = {"instance_id": self.item, "annotations": labels, "span_annotations": []}
        if (saved := (await self.browser.post_json("/updateinstance", update)).json())["status"] == "error":
            raise Failure(f"Potato refused a round: {saved}")

    async def fetch(self) -> None:
        if self.item:
            self.browser.headers["X-Potato-Navigation"] = "1"  # Spares it from drawing the page twice.
            await self.browser.post_json("/annotate", {"action": "next_instance", "instance_id": self.item})
            del self.browser.headers["X-Potato-Navigation"]
        item = hidden_field((await self.browser.get("/annotate")).body, "instance_id")
        if item == self.item:
            raise Failure("Potato showed the same item again.")
        self.item = item
