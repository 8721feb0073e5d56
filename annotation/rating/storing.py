"""Storing a round's answers, each in the table that its type of question names."""

from collections.abc import Mapping

from annotation.rating.models import Answer, Rank, Rating
from d2s_eval.questions.base import Answers, Cell, Row
from d2s_eval.storage.inserting import insert_rows

ANSWER_COLUMNS = (
    "submission_id",
    "question",
    "slot_id",
    *(each.replace("picked", "picked_id") for each in Row._fields),
)


def comment_in(answers: Answers) -> str:
    return "".join(row.text for prompt, rows in answers if prompt.question.store == "comment" for row in rows)


def store_answers(submission: int, slots: Mapping[int, int], answers: Answers) -> None:
    """Store all but the comment. `slots` gives the id of the slot at each position."""
    ratings: list[tuple[Cell, ...]] = []
    ranks: list[tuple[Cell, ...]] = []
    others: list[tuple[Cell, ...]] = []
    for prompt, rows in answers:
        about = submission, prompt.question.name
        slot = prompt.position and slots[prompt.position]
        for row in rows:
            picked = row.picked and slots[row.picked]
            match prompt.question.store:
                case "ratings":
                    ratings.append((*about, slot, row.value, row.high))
                case "ranks":
                    ranks.append((*about, picked, row.value))
                case "answers":
                    others.append((*about, slot, *row._replace(picked=picked)))
    insert_rows(Rating, ("submission_id", "dimension", "slot_id", "score", "scale_points"), ratings)
    insert_rows(Rank, ("submission_id", "dimension", "slot_id", "rank"), ranks)
    insert_rows(Answer, ANSWER_COLUMNS, others)
