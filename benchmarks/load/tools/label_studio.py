"""Label Studio's community edition, on PostgreSQL: twelve ratings on one page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from benchmarks.load.client import HOST, Browser, Response, hidden_field
from benchmarks.load.tools.base import Rater, Tool
from benchmarks.load.tools.peers import install, postmaster, scratch, serving
from benchmarks.load.work import ITEMS, QUESTIONS, SCALE, SYSTEMS, Scores, draw_scores, items
from tests.services import free_port, postgres

VERSION = "1.23.2"
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
CONTROLS = [(f"{system}_{question}", system) for system in SYSTEMS for question in QUESTIONS]
TEXTS = "".join(f'<Text name="{name}" value="${name}"/>' for name in ("source", *SYSTEMS))
RATINGS = "".join(f'<Rating name="{name}" toName="{to}" maxRating="{len(SCALE)}"/>' for name, to in CONTROLS)


@contextmanager
def start() -> Iterator["LabelStudio"]:
    programs, port = install("label-studio", VERSION), free_port()
    with scratch() as folder, postgres() as database:
        environment = OFFLINE | {
            "DJANGO_DB": "default",
            "POSTGRE_USER": "d2s",
            "POSTGRE_HOST": HOST,
            "POSTGRE_PORT": str(database.port),
            "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
        }
        arguments = ["start", "--no-browser", "--internal-host", HOST, "--port", str(port)]
        with serving([programs / "label-studio", *arguments], port, folder, **environment) as pid:
            yield LabelStudio(port, [pid, postmaster(database.folder)])


class LabelStudio(Tool):
    def __init__(self, port: int, pids: list[int]) -> None:
        super().__init__(f"Label Studio {VERSION}", port, pids)
        self.raters: list[Rater] = []
        self.owner = Browser(port)

    async def create_project(self, rounds_an_item: int = 0) -> None:
        """Create a project, with so many rounds of each item already finished."""
        await _sign_up(self.owner, "owner")
        settings = {"title": "load", "label_config": f"<View>{TEXTS}{RATINGS}</View>"}
        self.project = (await self.owner.post_json("/api/projects/", settings, 201)).json()["id"]
        self.acknowledged = [draw_scores(self.random) for _ in range(ITEMS * rounds_an_item)]
        tasks = [
            {
                "data": {"source": item.source, **item.outputs},
                "annotations": [{"result": _result(scores)} for scores in self.acknowledged[number::ITEMS]],
            }
            for number, item in enumerate(items())
        ]
        await self.owner.post_json(f"/api/projects/{self.project}/import", tasks, 201)

    async def admit(self, count: int) -> list[Rater]:
        if not self.raters:
            await self.create_project()
        while len(self.raters) < count:
            rater = LabelStudioRater(self, self.project)
            await _sign_up(rater.browser, f"rater-{len(self.raters)}")
            await rater.fetch()
            self.raters.append(rater)
        return self.raters

    async def export(self, file_format: str) -> Response:
        return await self.owner.get(f"/api/projects/{self.project}/export?exportType={file_format}")

    async def stored(self) -> list[list[int]]:
        return [
            [part["value"]["rating"] for part in annotation["result"]]
            for task in (await self.export("JSON")).json()
            for annotation in task["annotations"]
        ]


class LabelStudioRater(Rater):
    def __init__(self, tool: Tool, project: int) -> None:
        super().__init__(tool)
        self.project = project

    async def submit(self, scores: Scores) -> None:
        annotation = {"result": _result(scores), "lead_time": 30, "project": self.project}
        await self.browser.post_json(f"/api/tasks/{self.task}/annotations", annotation, 201)

    async def fetch(self) -> None:
        address = f"/api/dm/actions?id=next_task&project={self.project}"
        self.task = (await self.browser.post_json(address, {})).json()["id"]


def _result(scores: Sequence[int]) -> list[dict[str, Any]]:
    return [
        {"from_name": name, "to_name": to, "type": "rating", "value": {"rating": score}}
        for (name, to), score in zip(CONTROLS, scores, strict=True)
    ]


async def _sign_up(browser: Browser, name: str) -> None:
    token = hidden_field((await browser.get("/user/signup/")).body, "csrfmiddlewaretoken")
    account = {"email": f"{name}@example.org", "password": "a long password", "csrfmiddlewaretoken": token}
    await browser.post_form("/user/signup/", account, 302)
    browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
