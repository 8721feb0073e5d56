"""The ways in which people come to a study, leave it and come back."""

from datetime import timedelta

from django.db.models import F
from django.test import Client
from django.urls import reverse

from annotation.models import Rater

CODES = {"complete": "C0MPLETE", "no_consent": "N0PE", "screened_out": "SCR33N"}
PROLIFIC = {"recruitment": "prolific", "completion_codes": CODES}
PID, OTHER_PID = "5f8a1b2c3d4e5f6a7b8c9d0e", "6a9b2c3d4e5f6a7b8c9d0e1f"


def ids_of(participant=PID):
    """The query of a link from Prolific. A participant has one submission."""
    return {"PROLIFIC_PID": participant, "SESSION_ID": participant.lower()[::-1]}


def join_by(link):
    Client().post(link.get_absolute_url(), {"nonce": "n"})
    return Rater.objects.get(link=link)


def fall_silent(rater, minutes=31):
    Rater.objects.filter(pk=rater.pk).update(seen_at=F("seen_at") - timedelta(minutes=minutes))


def page_of(rater):
    return " ".join(Client().get(rater.get_absolute_url()).text.split())


def come_back(rater):
    Client().post(reverse("come-back", args=[rater.code]))
    rater.refresh_from_db()
    return rater


def withdraw(rater):
    Client().post(reverse("withdraw", args=[rater.code]))
    rater.refresh_from_db()
