"""Studies on the shared server that each ask one type of question, and a few that mix them."""

from dataclasses import replace

from tests.building import SYSTEMS, link_of, make_rows, make_study

AWKWARD = "A 😀 smiled.\r\nThe 𝒳 cat sat.\r\nשלום עולם יפה"
LONG = "\n\n".join(f"Paragraph {number} goes on about very little. " * 6 for number in range(30))

ASKED = {
    "scale": {"points": [str(n) for n in range(11)], "anchors": ["Nonsense", *[""] * 9, "Flawless"]},
    "slider": {"min": -50, "max": 50, "anchors": ["Far worse", "No different", "Far better"]},
    "yes_no": {},
    "one_of": {"options": ["Formal", "Casual", "Rude"], "about": "item"},
    "several_of": {"options": [f"Fault {letter}" for letter in "ABCDEFGHIJKL"]},
    "spans": {"categories": ["Wrong", "Unclear", "Style"]},
    "preference": {},
    "best_worst": {},
    "ranking": {},
    "text": {"required": True},
}
OUTPUTS = {"scale": 2, "yes_no": 2, "several_of": 2, "preference": 2, "best_worst": 3, "ranking": 3}


def question(kind):
    return {"type": kind, "name": kind, "text": f"A question of the type {kind}?"} | ASKED[kind]


def asking_studies(workspace):
    def study(name, kinds, outputs, text=None, **design):
        rows = make_rows(2, SYSTEMS[:outputs])
        if text:
            rows = [replace(row, outputs=dict.fromkeys(row.outputs, text)) for row in rows]
        questions = [question(kind) for kind in kinds]
        return name, link_of(make_study(workspace, name, rows=rows, questions=questions, places=12, **design))

    return dict(
        [
            study("ask-arabic", ["yes_no", "slider", "ranking"], 2, language="ar"),
            *(
                study(f"ask-{kind}", [kind], OUTPUTS.get(kind, 1), AWKWARD if kind == "spans" else None)
                for kind in ASKED
            ),
            study("ask-all", ASKED, 2),
            study("long", ["preference"], 2, LONG),
            study("tall", ["scale", "slider", "yes_no", "several_of"], 2, LONG),
        ]
    )
