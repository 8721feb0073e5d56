"""Invented files for the `features` measure: outputs, decks, designs and judges' scores."""

from itertools import product
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

SYSTEMS = [f"writer{number}" for number in range(6)]
JUDGES = 5
PAGES = 5
QUESTIONS: list[dict[str, object]] = [
    {"type": "scale", "name": "fluency", "points": ["1", "2", "3", "4", "5"]},
    {"type": "slider", "name": "adequacy"},
    {"type": "yes_no", "name": "invented"},
    {"type": "several_of", "name": "needs", "options": ["Mathematics", "Programming", "Law"]},
    {"type": "spans", "name": "errors"},
    {"type": "preference", "name": "overall"},
    {"type": "best_worst", "name": "extremes"},
    {"type": "ranking", "name": "order"},
    {"type": "text", "name": "remarks"},
]


def questions(count: int = len(QUESTIONS)) -> list[dict[str, object]]:
    return [{**each, "text": f"What about {each['name']}?"} for each in QUESTIONS[:count]]


def write_outputs(folder: Path, items: int) -> None:
    """Write the same outputs as a wide CSV and XLSX, and as long JSON Lines."""
    random, words = Random(items), [f"word{number}" for number in range(5_000)]

    def text(sentences: int) -> str:
        return " ".join(f"{' '.join(random.choices(words, k=12))}.".capitalize() for _ in range(sentences))

    rows = [[f"i{item}", text(15), text(3), *(text(4) for _ in SYSTEMS)] for item in range(items)]
    shared = ["item", "source", "reference"]
    wide = pd.DataFrame(rows, columns=[*shared, *SYSTEMS])
    wide.to_csv(folder / "outputs.csv", index=False)
    wide.to_excel(folder / "outputs.xlsx", index=False)
    long = wide.melt(shared, var_name="system", value_name="text")
    long.to_json(folder / "outputs.jsonl", orient="records", lines=True)


def write_scores(folder: Path, items: int) -> None:
    random = Random(items)
    keys = product(range(JUDGES), range(items), SYSTEMS)
    rows = [
        (f"judge{judge}", f"i{item}", system, "fluency", random.randint(1, 5)) for judge, item, system in keys
    ]
    table = pd.DataFrame(rows, columns=["judge", "item", "system", "dimension", "score"])
    table.to_csv(folder / "judges.csv", index=False)


def write_decks(folder: Path, items: int) -> None:
    """Zip two systems' decks, as PDFs."""
    with ZipFile(folder / "decks.zip", "w") as archive:
        for system, item in product(SYSTEMS[:2], range(items)):
            with PdfPages(folder / "deck.pdf") as pdf:
                for number in range(PAGES):
                    page = Figure(figsize=(16, 9))
                    page.text(0.1, 0.8, f"Talk {item}, slide {number}, draft {system[-1]}", size=48)
                    pdf.savefig(page)
            archive.write(folder / "deck.pdf", f"{system}/talk{item}.pdf")
