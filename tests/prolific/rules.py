"""The stand-in's state and rules. Like Prolific, it pays a batch of bonuses as often as it is asked to."""

import threading
from collections import Counter, deque
from decimal import Decimal
from random import Random

LONGEST_PAGE = 20
TAKING = ("ACTIVE", "AWAITING REVIEW", "APPROVED")
DRAFT_FIELDS = {"name", "description", "external_study_url", "prolific_id_option", "completion_codes"}
DRAFT_FIELDS |= {"total_available_places", "estimated_completion_time", "reward"}
AFTER = {"REQUEST_RETURN": "AWAITING REVIEW", "MANUALLY_REVIEW": "AWAITING REVIEW"}
AFTER |= {"FIXED_SCREEN_OUT_PAYMENT": "SCREENED OUT"}


class Rejected(Exception):
    def __init__(self, status, detail):
        self.status, self.detail = status, detail


def with_fee(cents):
    return cents + cents // 3


class Prolific:
    """The state, and the rules. `paid` is the truth of who got what, in cents, one entry for each transfer."""

    def __init__(self, seed=0):
        self.random, self.lock = Random(seed), threading.RLock()
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.paid, self.calls = [], []
        self.currency, self.takes_new_links, self.bonus_scale = "GBP", True, 100
        # Faults: the shares of calls that get a 429 or lose their reply, and how many calls a change takes to show.
        self.throttled = self.lost = self.lag = 0
        self.faults, self.late = Counter(), deque()
        self.before_call = self.after_call = lambda method, path: None

    def new_id(self):
        return f"{self.random.getrandbits(96):024x}"

    def total_paid(self):
        totals = Counter()
        for participant, _, cents in self.paid:
            totals[participant] += cents
        return totals

    # What participants do

    def has_place(self, study):
        return study["status"] == "ACTIVE" and self._taken(study) < study["total_available_places"]

    def start(self, study=None):
        """Have a new participant take a place. Return their submission, with the link that they are sent to."""
        study = study or [*self.studies.values()][-1]
        assert self.has_place(study), study["status"]
        submission = {
            "id": self.new_id(),
            "participant": self.new_id(),
            "study_id": study["id"],
            "code": None,
        }
        link = study["external_study_url"]
        for name, key in (("PROLIFIC_PID", "participant"), ("STUDY_ID", "study_id"), ("SESSION_ID", "id")):
            link = link.replace("{{%" + name + "%}}", submission[key])
        submission |= {
            "status": "ACTIVE",
            "shown": "ACTIVE",
            "bonuses": [],
            "link": link,
            "return_requested": False,
        }
        self.submissions[submission["id"]] = submission
        return submission

    def complete(self, submission, code):
        codes = self.studies[submission["study_id"]]["completion_codes"]
        action = next(
            (each["actions"][0] for each in codes if each["code"] == code), {"action": "MANUALLY_REVIEW"}
        )
        submission |= {"code": code, "return_requested": action["action"] == "REQUEST_RETURN"}
        if action["action"] == "FIXED_SCREEN_OUT_PAYMENT":
            self.paid.append((submission["participant"], "screening", action["fixed_screen_out_reward"]))
        self.set_status(submission, AFTER[action["action"]])

    def set_status(self, submission, status):
        """Change a status. Its place is free at once, but the API shows the change late."""
        submission["status"] = status
        self._later(lambda: submission.update(shown=status))

    def catch_up(self):
        while self.late:
            self.late.popleft()[1]()

    def _later(self, change):
        self.late.append((len(self.calls) + self.lag, change))

    def _taken(self, study):
        return sum(each["status"] in TAKING for each in self._submissions_of(study["id"]))

    def _submissions_of(self, study_id):
        return [each for each in self.submissions.values() if each["study_id"] == study_id]

    # The API

    def answer(self, method, path, query, body):
        self.calls.append((method, path))
        while self.late and self.late[0][0] < len(self.calls):
            self.late.popleft()[1]()
        if self.random.random() < self.throttled:
            self.faults["429"] += 1
            raise Rejected(429, "Too many requests.")
        match method, path.strip("/").split("/"):
            case "GET", ["users", "me"] | ["workspaces", _, "balance"]:
                return 200, {"currency_code": self.currency}
            case "GET", ["workspaces"]:
                return 200, self._page([{"id": "a" * 24, "title": "Stand-in"}], query)
            case "GET", ["workspaces", _, "projects"]:
                return 200, self._page([{"id": "b" * 24, "title": "Trials"}], query)
            case "POST", ["study-cost-calculator"]:
                return 200, {"total_cost": with_fee(body["reward"] * body["total_available_places"])}
            case "GET", ["studies"]:
                return 200, self._page(list(self.studies.values()), query)
            case "POST", ["studies"]:
                return 201, self.create(body)
            case _, ["studies", study_id, *rest]:
                return 200, self._study(method, _found(self.studies, study_id), rest, query, body)
            case "POST", ["submissions", "bulk-approve"]:
                return 200, self._approve(body["submission_ids"])
            case "POST", ["submissions", "bonus-payments"]:
                return 201, self._price(body)
            case "POST", ["bulk-bonus-payments", batch_id, "pay"]:
                for submission, cents in _found(self.batches, batch_id):
                    self.pay_bonus(submission, cents)
                return 202, "Accepted"
            case "POST", ["submissions", submission_id, "request-return"] if body["request_return_reasons"]:
                _found(self.submissions, submission_id)["return_requested"] = True
                return 200, {}
            case "GET", ["submissions", submission_id]:
                found = _found(self.submissions, submission_id)
                return 200, {key: found[key] for key in ("id", "participant", "study_id")} | {
                    "status": found["shown"]
                }
        raise Rejected(404, "Not found.")

    def create(self, body):
        if missing := DRAFT_FIELDS - body.keys():
            raise Rejected(400, {name: ["This field is required."] for name in missing})
        if not isinstance(body["reward"], int):
            raise Rejected(400, "The reward is in cents.")
        study = body | {"id": self.new_id(), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return study

    def pay_bonus(self, submission, cents):
        self.paid.append((submission["participant"], "bonus", cents))
        self._later(lambda: submission["bonuses"].append(cents))

    def _study(self, method, study, rest, query, body):
        match method, rest:
            case "GET", ["submissions"]:
                return self._page([_row(each) for each in self._submissions_of(study["id"])], query)
            case "PATCH", []:
                if body.get("total_available_places", 10**9) < study["total_available_places"]:
                    raise Rejected(400, "Places can only rise.")
                if (
                    "external_study_url" in body
                    and study["status"] != "UNPUBLISHED"
                    and not self.takes_new_links
                ):
                    raise Rejected(400, "A published study's URL cannot change.")
                study |= body
            case "POST", ["transition"]:
                moves = {
                    ("PUBLISH", "UNPUBLISHED"): "ACTIVE",
                    ("PAUSE", "ACTIVE"): "PAUSED",
                    ("START", "PAUSED"): "ACTIVE",
                }
                if (body["action"], study["status"]) not in moves:
                    raise Rejected(400, f"The study is {study['status']}.")
                study["status"] = moves[body["action"], study["status"]]
        return study | {"places_taken": self._taken(study)}

    def _approve(self, ids):
        if len(ids) > 1_000:
            raise Rejected(400, "Too many submissions.")
        for submission in [_found(self.submissions, each) for each in ids]:
            if submission["status"] == "AWAITING REVIEW":
                reward = self.studies[submission["study_id"]]["reward"]
                self.paid.append((submission["participant"], "reward", reward))
                self.set_status(submission, "APPROVED")
        return "The request to bulk approve has been made."

    def _price(self, body):
        known = {
            each[key]: each
            for each in self._submissions_of(body["study_id"])
            for key in ("id", "participant")
        }
        lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        if unknown := [name for name, _ in lines if name not in known]:
            raise Rejected(400, f"{unknown[0]} was not in the study.")
        batch_id = self.new_id()
        self.batches[batch_id] = [
            (known[name], int(Decimal(amount) * self.bonus_scale)) for name, amount in lines
        ]
        amount = sum(cents for _, cents in self.batches[batch_id])
        return {
            "id": batch_id,
            "amount": amount,
            "fees": amount // 3,
            "vat": 0,
            "total_amount": with_fee(amount),
        }

    def _page(self, rows, query):
        start, size = int(query.get("offset", 0)), min(LONGEST_PAGE, int(query.get("limit", LONGEST_PAGE)))
        count = {"meta": {"count": len(rows)}} if self.random.random() < 0.5 else {}  # It is optional.
        return {"results": rows[start : start + size]} | count


def _found(rows, key):
    if key not in rows:
        raise Rejected(404, "Not found.")
    return rows[key]


def _row(submission):
    return {
        "id": submission["id"],
        "participant_id": submission["participant"],
        "status": submission["shown"],
        "study_code": submission["code"],
        "bonus_payments": list(submission["bonuses"]),
        "ip": "203.0.113.7",
        "strata": {"sex": "not for storing"},
    }
