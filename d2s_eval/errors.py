"""Errors that are meant for people. Pages, the API and commands each show their text as it is."""

from d2s_eval.design.errors import DesignError
from d2s_eval.engine.systems import Unavailable
from d2s_eval.readers.errors import InputError


class Refusal(Exception):
    """The action cannot be done. The message says why, and what to do instead."""


USER_ERRORS = (Refusal, InputError, DesignError, Unavailable)
