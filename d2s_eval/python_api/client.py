"""`d2s_eval.Client`, which runs studies on a server from Python. Each method is one action of the API."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

import pandas as pd

from d2s_eval.python_api.connection import ApiError, Connection, Fields, Form
from d2s_eval.python_api.ratings import TableAnalysis
from d2s_eval.python_api.reports import FilePath

Data = Literal["real", "pilot", "simulated"]


class Client:
    """A researcher's access to a running d2s-eval. Every method returns once the jobs that it starts are done.

    Args:
        url: The server's address, such as "http://127.0.0.1:8000".
        token: An API token, from the Account page.
        timeout: The seconds after which a wait raises `TimeoutError`. By default there is no limit.
    """

    def __init__(self, url: str, token: str, *, timeout: float | None = None) -> None:
        self._connection = Connection(url, token, timeout)

    def __repr__(self) -> str:
        return f"Client({self._connection.url!r})"

    def upload(
        self, outputs: pd.DataFrame | FilePath, corpus: str, *, columns: Mapping[str, str] = {}
    ) -> Fields:
        """Import systems' outputs from a data frame or a file, and return the server's report.

        `columns` names the column of each role that is not recognised, such as `{"item": "doc_id"}`.
        """
        form: Form = [
            ("file", _as_file(outputs)),
            ("corpus", corpus),
            ("background", "true"),
            *(("columns", f"{role}={column}") for role, column in columns.items()),
        ]
        read = self._connection.send("POST", "uploads/", form=form).json()
        upload = self._connection.settled(f"uploads/{read['upload']['id']}/")
        if upload["report"] is None:
            self._connection.wait(upload["job"])
        return {"reading": read["reading"], **upload["report"]}

    def create_study(self, name: str, corpus: str, *, preset: str | None = None, **design: Any) -> "Study":
        """Create a draft. `design` takes any setting of a design file, such as `rounds=4`."""
        created = self.request("POST", "studies/", name=name, corpus=corpus, preset=preset, design=design)
        return Study(created["name"], self._connection)

    def study(self, name: str) -> "Study":
        return Study(self.request("GET", f"studies/{quote(name, safe='')}/")["name"], self._connection)

    def request(self, method: str, path: str, /, **fields: Any) -> Any:
        """Call any other endpoint, by its path after /api/, and return its JSON. This waits for no job."""
        query, body = (fields, None) if method.upper() == "GET" else ({}, fields)
        reply = self._connection.send(method.upper(), path, query, json=body)
        return reply.json() if reply.data else None


@dataclass(frozen=True)
class Study:
    """A study on the server. `data` chooses whose answers a method is about: real, pilot or simulated raters'."""

    name: str
    _connection: Connection = field(repr=False)

    def check(self) -> pd.DataFrame:
        """Return the design check's findings, each with its `level` and `text`."""
        return pd.DataFrame(self._connection.settled(self._path("check/"))["findings"])

    def simulate(self, raters: int) -> None:
        """Have bots take the study. Their answers never mix with real ones."""
        self._generate()
        self._connection.wait(self._post("bots/", count=raters))

    def preregister(self, path: FilePath) -> str:
        """Write the pre-registration of a study that has not opened, and return its design's hash."""
        self.check()
        record = self._post("preregistrations/")
        Path(path).write_text(record["text"], encoding="utf-8")
        return str(record["sha256"])

    def open(self) -> str | None:
        """Freeze the design and admit raters. Return their link, unless they come by personal links."""
        self._generate()
        self._connection.wait(self._post("open/")["job"])
        link: str | None = self._get("links/")["raters"]
        return link

    def close(self) -> None:
        self._post("close/")

    def progress(self, data: Data = "real") -> Fields:
        """Return how far the raters have come, which does not say who leads."""
        return self._get("progress/", data=data)

    def wait(self) -> None:
        """Wait until every place is finished, or the study is closed, as one in stages is by its rule."""
        for _ in self._connection.polls(f"the raters of {self.name}"):
            state = self.progress()
            is_full = state["finished"] >= state["places"] and not state["stages"]
            if is_full or self._get("")["status"] == "closed":
                return

    def ratings(self, table: str = "", data: Data = "real") -> pd.DataFrame:
        """Export a table, by default the first question's. While answers are coming in, this is logged as a look."""
        path, query = self._path("export/"), {"table": table, "data": data}
        # In JSON, an item named "007" or "NA" stays text.
        if lines := self._connection.send("GET", path, query | {"format": "jsonl"}).data.splitlines():
            return pd.DataFrame(map(json.loads, lines))
        return pd.read_csv(io.BytesIO(self._connection.send("GET", path, query).data), nrows=0)

    def results(self, data: Data = "real", *, look: bool = False) -> TableAnalysis:
        """Return the results, as `analyze` would. While answers are coming in, that needs `look`, and is logged."""
        found = self._analysis(data, look)
        return TableAnalysis(found["title"], found["result"], found["labels"], procedure=found["procedure"])

    def download(self, name: str, path: FilePath, data: Data = "real") -> None:
        """Save a file of the results, such as bundle.zip, methods.md or heds.md."""
        address = f"analyses/{self._analysis(data, look=False)['id']}/files/{quote(name, safe='')}"
        Path(path).write_bytes(self._connection.send("GET", address).data)

    def _analysis(self, data: Data, look: bool) -> Fields:
        if look and data == "real":
            self._post("results/")
        early = "Answers are still coming in. Wait for them, or call results(look=True), which is logged."
        try:
            found = self._connection.settled(self._path("results/"), {"data": data})
        except ApiError as error:
            raise ApiError(early, error.status) if error.status == 409 else error from None
        if found["result"] is None:
            self._connection.wait(found["job"])
        if not (found["is_current"] or look):
            raise ApiError(early)
        return found

    def _generate(self) -> None:
        while jobs := self._post("generate/")["jobs"]:
            for job in jobs:
                self._connection.wait(job)

    def _get(self, action: str, **query: object) -> Fields:
        return dict(self._connection.send("GET", self._path(action), query).json())

    def _post(self, action: str, **body: object) -> Fields:
        return dict(self._connection.send("POST", self._path(action), json=body).json())

    def _path(self, action: str) -> str:
        return f"studies/{self.name}/{action}"


def _as_file(outputs: pd.DataFrame | FilePath) -> tuple[str, bytes]:
    if not isinstance(outputs, pd.DataFrame):
        file = Path(outputs).expanduser()
        return file.name, file.read_bytes()
    levels = [name for name in outputs.index.names if name is not None and name not in outputs.columns]
    frame = outputs.reset_index(levels) if levels else outputs
    return "frame.jsonl", frame.to_json(orient="records", lines=True, date_format="iso").encode()
