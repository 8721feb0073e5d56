"""Pearmut: a single-stream campaign, with the DA protocol and three sliders."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from benchmarks.load.client import HOST, Browser, Failure
from benchmarks.load.tools.base import Rater, Tool
from benchmarks.load.tools.peers import install, scratch, serving
from benchmarks.load.work import QUESTIONS, RATERS, SCALE, Scores, items
from tests.services import free_port

VERSION = "1.1.6"


@contextmanager
def start(passes: int) -> Iterator["Pearmut"]:
    """Start Pearmut with a campaign for each pass, since it hands each item out once."""
    programs, port = install("pearmut", VERSION), free_port()
    with scratch() as folder:
        files = [folder / f"pass-{number}.json" for number in range(passes)]
        for file in files:
            file.write_text(json.dumps(_campaign(file.stem)))
        subprocess.run([programs / "pearmut", "add", *files], cwd=folder, check=True, capture_output=True)
        with serving(
            [programs / "uvicorn", "pearmut.app:app", "--host", HOST, "--port", str(port)], port, folder
        ) as pid:
            yield Pearmut(f"Pearmut {VERSION}", port, [pid])


def _campaign(name: str) -> dict[str, Any]:
    sliders = [{"name": question, "min": SCALE[0], "max": SCALE[-1], "step": 1} for question in QUESTIONS]
    users = [f"rater-{number}" for number in range(RATERS)]
    return {
        "campaign_id": name,
        "info": {"assignment": "single-stream", "protocol": "DA", "sliders": sliders, "users": users},
        "data": [[{"src": item.source, "tgt": item.outputs}] for item in items()],
    }


class Pearmut(Tool):
    passes = 0

    async def admit(self, count: int) -> list[Rater]:
        raters: list[Rater] = [
            PearmutRater(self, f"pass-{self.passes}", f"rater-{number}") for number in range(count)
        ]
        self.passes += 1
        for rater in raters:
            await rater.fetch()
        return raters

    async def stored(self) -> list[list[int]]:
        query = "&".join(f"campaign_id=pass-{number}" for number in range(self.passes))
        campaigns = (await Browser(self.port).get(f"/download-annotations?{query}")).json()
        return [
            [score for output in entry["annotation"][0].values() for score in output["sliders"].values()]
            for entries in campaigns.values()
            for entry in entries
        ]


class PearmutRater(Rater):
    def __init__(self, tool: Tool, campaign: str, user: str) -> None:
        super().__init__(tool)
        self.who = {"campaign_id": campaign, "user_id": user}
        self.address = f"/annotate?{urlencode(self.who)}"

    async def submit(self, scores: Scores) -> None:
        """Send the item back as the page does, with a log of every slider that was moved."""
        given, now = iter(scores), time.time()
        sliders = {
            system: {question: next(given) for question in QUESTIONS}
            for system in self.item["payload"][0]["tgt"]
        }
        moves = [
            {"time": now, "action": question, "index": 0, "model": system, "value": score}
            for system, answers in sliders.items()
            for question, score in answers.items()
        ]
        annotation: dict[str, Any] = {
            system: {"score": None, "error_spans": [], "sliders": answers}
            for system, answers in sliders.items()
        }
        payload = {
            "annotation": [annotation],
            "actions": [{"time": now, "action": "load"}, *moves, {"time": now, "action": "submit"}],
            "item": self.item["payload"],
        }
        await self.browser.post_json(
            "/log-response", self.who | {"item_i": self.item["info"]["item_i"], "payload": payload}
        )

    async def fetch(self) -> None:
        self.item = (await self.browser.post_json("/get-next-item", self.who)).json()
        if self.item["status"] != "ok":
            raise Failure(f"Pearmut gave no item, but {self.item['status']!r}.")
