"""What every default consent text says of a participant's data."""

from d2s_eval.languages import gettext


def consent(purpose: str, *, times_pages: bool = False) -> str:
    """Follow a paragraph on a study's purpose with what is stored, and how to withdraw."""
    answers = (
        gettext(
            "We store your answers and the time that you take over them and over each page, under a number."
        )
        if times_pages
        else gettext("We store your answers and the time that you take over them, under a number.")
    )
    identity = gettext(
        "We do not keep your network address. If you came from Prolific, we also store your Prolific ID, the IDs of "
        "your submission and of the study, your submission's status and what you were paid. If you came by a "
        "personal link, we store the name or address that it was made for. In both cases the researchers can tell "
        "which number is yours. Answers may be published, in a form that does not identify you."
    )
    rights = gettext(
        "Taking part is up to you. You can stop at any time, and a link on every page lets you withdraw. That erases "
        "your answers, IDs and name, as does returning your submission on Prolific. Of a Prolific ID, only a one-way "
        "code is kept, so that it cannot join again."
    )
    return f"{purpose}\n\n{answers} {identity}\n\n{rights}"
