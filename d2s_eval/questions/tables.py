"""The long tables that several types of question share."""

from d2s_eval.questions.base import LongTable

SCORES = LongTable("scores", ("system", "score"), "ratings")
OPTIONS = LongTable("options", ("system", "option", "chosen"), "options")
