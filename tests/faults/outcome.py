"""What the bots were told, beside what the database and the export hold. Plain data, read without the product."""

import csv
from dataclasses import dataclass
from typing import NamedTuple

from tests.faults.bots import Acknowledged
from tests.faults.material import GENERATING_SYSTEMS

IN_TRIAL = (
    "study_id = (SELECT id FROM annotation_study WHERE name = 'trial')"  # Some faults make other studies.
)
RATERS = f"SELECT code, number, place_id FROM annotation_rater WHERE {IN_TRIAL}"
ROUNDS = f"""
    FROM annotation_submission submission
    JOIN annotation_rater rater ON rater.id = submission.rater_id AND rater.{IN_TRIAL}
    JOIN annotation_round round ON round.id = submission.round_id
"""
ANSWERS = f"""
    SELECT rater.code, round.number, item.key, system.name, slot.position, {{}} {ROUNDS}
    JOIN {{}} answer ON answer.submission_id = submission.id
    JOIN annotation_slot slot ON slot.id = answer.slot_id
    JOIN generation_output output ON output.id = slot.output_id
    JOIN corpus_item item ON item.id = output.item_id
    JOIN generation_systemversion version ON version.id = output.version_id
    JOIN generation_system system ON system.id = version.system_id
"""
SLIDES = f"""
    SELECT system.name, item.title, output.text FROM generation_output output
    JOIN corpus_item item ON item.id = output.item_id
    JOIN generation_systemversion version ON version.id = output.version_id
    JOIN generation_system system ON system.id = version.system_id
    WHERE system.name IN {GENERATING_SYSTEMS}
"""
JOBS = "SELECT title, status, message FROM jobs_job WHERE task = 'systems.generate'"
RANK = "rank"


class Answer(NamedTuple):
    code: str
    round: int
    item: str
    system: str
    position: int
    question: str  # A dimension, or `RANK`.
    value: int


class Fault(NamedTuple):
    kind: str
    failed_requests: int


@dataclass
class Outcome:
    mode: str
    notes: list[str]
    faults: list[Fault]
    redis_outages: list[tuple[float, float]]
    mishaps: list[
        str
    ]  # Stalls, processes that stopped by themselves, and whatever else a fault did not expect.

    acknowledged: list[Acknowledged]
    consents: list[str]  # The raters' codes.
    duplicated_requests: int
    slides_due: list[tuple[str, str, str]]

    raters: list[tuple[str, int, int]]  # Code, number and place.
    submissions: list[tuple[str, int]]  # Code and round.
    answers: list[Answer]
    exported: list[Answer]
    slides: list[tuple[str, str, str]]
    jobs: list[tuple[str, str, str]]
    damage: list[str]


def read_stored(deployment):
    """Read the last group of `Outcome`'s fields from the database and the export."""
    query = deployment.database.query
    raters = query(RATERS)
    scores = query(ANSWERS.format("answer.dimension, answer.score", "annotation_rating"))
    ranks = query(ANSWERS.format(f"'{RANK}', answer.rank", "annotation_rank"))
    return {
        "raters": raters,
        "submissions": query(f"SELECT rater.code, round.number {ROUNDS}"),
        "answers": [Answer(*row) for row in scores + ranks],
        "exported": list(_exported(deployment.installation, raters)),
        "slides": query(SLIDES),
        "jobs": query(JOBS),
        "damage": deployment.database.damage(),
    }


def _exported(installation, raters):
    codes = {f"r{number:03}": code for code, number, _ in raters}
    for table, value in [("ratings", "score"), ("rankings", "rank")]:
        text = installation.run("study", "export", "trial", "--table", table).stdout
        for row in csv.DictReader(text.splitlines()):
            where = codes[row["rater"]], int(row["round"]), row["item"], row["system"], int(row["position"])
            yield Answer(*where, row.get("dimension", RANK), int(row[value]))
