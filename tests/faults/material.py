"""What is rated and generated. Each text names its system and item, so a bot knows what it was shown."""

import csv
import json
import shutil

from tests.installation import ROOT

RATED_SYSTEMS = ("alder", "birch", "cedar", "dogwood")
DIMENSIONS = ("clear", "correct", "complete")
RATED_ITEMS = 40
ROUNDS_A_PLACE = 8

GENERATING_SYSTEMS = ("bartkeyword", "bartsumm", "bertsummext")
PAPERS = ("demo-1", "demo-2", "demo-3")
START_GENERATION = f"""
from d2s_eval.management.common import open_workspace
from generation import runs, versions
workspace = open_workspace()
for system in {GENERATING_SYSTEMS}:
    for paper in {PAPERS}:
        version = versions.model_version(workspace, system)
        runs.start_generation(version, runs.select_items(workspace, papers=[paper]))
"""


def open_study(installation, places, name="trial"):
    """Open a study, and return the path of the raters' link."""
    outputs, design = installation.folder / "outputs.csv", installation.folder / "design.toml"
    items = [f"item{number}" for number in range(RATED_ITEMS)]
    with outputs.open("w", newline="") as file:
        rows = [
            (item, f"The source of {item}.", system, f"{system} wrote {item}")
            for item in items
            for system in RATED_SYSTEMS
        ]
        csv.writer(file).writerows([("item", "source", "system", "text"), *rows])
    dimensions = [f'[[dimensions]]\nname = "{name}"\nstatement = "It is {name}."' for name in DIMENSIONS]
    design.write_text("\n".join([f"rounds = {ROUNDS_A_PLACE}", f"places = {places}", *dimensions]))
    installation.run("study", "create", name, "--outputs", outputs, "--config", design)
    return "/join/" + installation.run("study", "open", name).stdout.split("/join/")[1].strip()


def start_generation(installation, slides):
    """Queue a job for each system and paper. Return the slides to come, each as (system, title, text)."""
    corpus = installation.folder / "SciDuet-ACL"
    shutil.copytree(ROOT / "fixtures" / "demo" / "SciDuet-ACL", corpus)
    each = slides // (len(PAPERS) * len(GENERATING_SYSTEMS))
    titles = {paper: [f"{paper} slide {number}" for number in range(each)] for paper in PAPERS}
    slide = {"text": ["A line"], "page_nums": [0], "images": []}
    decks = {
        paper: {"slides": {number: slide | {"title": title} for number, title in enumerate(deck)}}
        for paper, deck in titles.items()
    }
    (corpus / "slides_w_images.json").write_text(json.dumps(decks))
    installation.run("corpus", "import", corpus)
    installation.run("shell", "--command", START_GENERATION)
    return [
        (system, title, f"{system} wrote {title}")
        for system in GENERATING_SYSTEMS
        for deck in titles.values()
        for title in deck
    ]
