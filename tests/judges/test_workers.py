"""Judging by real commands and workers."""

import csv
import io
import threading

from tests.chat_server import chat_server
from tests.judges.standin import answers_to, said
from tests.services import wait_until

DESIGN = """
corpus = "summaries"
systems = {systems}
rounds = 6
places = 1
[[questions]]
type = "preference"
name = "overall"
text = "Which is better?"
"""


def test_a_killed_run_carries_on_and_asks_nothing_that_was_stored_again(installation):
    rows = [
        f"i{item},{system},Text {item} from number {len(system)}."
        for item in range(6)
        for system in ("a", "bb")
    ]
    (installation.folder / "summaries.csv").write_text("\n".join(["item,system,text", *rows]))
    (installation.folder / "design.toml").write_text(DESIGN.format(systems=["a", "bb"]))
    killed_yet = threading.Event()

    def reply(question):
        if len(server.asked) > 4:
            killed_yet.wait(60)
        return said(answers_to(question))

    with chat_server() as server:
        server.reply = reply
        installation.environment |= {"D2S_CHAT_LOCAL_URL": server.url, "D2S_LEASE_SECONDS": "5"}
        run = installation.run
        run("study", "create", "trial", "--outputs", "summaries.csv", "--config", "design.toml")
        run("study", "open", "trial")
        run("judges", "add", "robot", "--endpoint", "local", "--model", "tiny")
        killed = installation.start("judges", "run", "trial", "robot", "--yes")
        wait_until(lambda: len(server.asked) == 8, 120)
        killed.process.kill()  # Its worker dies with it.
        killed.process.wait()

        resumed = installation.start("judges", "run", "trial", "robot", "--yes")
        resumed.expect("This sends 8 requests", 120)
        killed_yet.set()
        resumed.expect("robot answered 12 of 12 rounds in full", 120)
    assert len(server.asked) == 12 + 4
    answers = list(csv.DictReader(io.StringIO(run("judges", "export", "trial").stdout)))
    assert len({(row["item"], row["system_a"]) for row in answers}) == len(answers) == 12
