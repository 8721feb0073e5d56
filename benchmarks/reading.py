"""How well and how fast papers' PDFs are read, against the `*.expected.json` beside each.

python -m benchmarks.reading FOLDER/*.pdf [--sheets FOLDER]
"""

import argparse
import io
import json
import time
from collections import Counter
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from d2s_eval.readers.papers import ReadPaper, read_paper

CELL, ACROSS = (480, 330), 4


def body_headings(summary: dict[str, Any]) -> Counter[str]:
    numbered = (f"{heading['number']} {heading['text']}" for heading in summary["headings"])
    return Counter(text.casefold() for text in (*numbered, *summary.get("unnumbered_headings", ())))


def contact_sheet(read: ReadPaper) -> Image.Image:
    """Lay out every crop under the end of its caption, since only looking can tell whether both are whole."""
    width, height = CELL
    figures = read.paper.figures
    sheet = Image.new("RGB", (ACROSS * width, (len(figures) // -ACROSS * -1 or 1) * height), "lightsteelblue")
    for index, figure in enumerate(figures):
        left, top = index % ACROSS * width + 5, index // ACROSS * height
        ImageDraw.Draw(sheet).text(
            (left, top), f"{figure.name} ...{figure.caption[-50:]}", "black", font_size=15
        )
        if png := read.images.get(figure.name):
            crop = Image.open(io.BytesIO(png))
            crop.thumbnail((width - 10, height - 25))
            sheet.paste(crop, (left, top + 20))
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path, nargs="+")
    parser.add_argument("--sheets", type=Path, help="a folder to write contact sheets of the crops to")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for path in options.papers:
        start = time.process_time()
        read = read_paper(path)
        milliseconds = round(1000 * (time.process_time() - start))
        ours, expected = read.summary(), json.loads(path.with_suffix(".expected.json").read_text())
        found, wanted = body_headings(ours), body_headings(expected)
        counts = [(ours[kind], expected[kind]) for kind in ("figures", "tables")]
        total.update(
            wanted=wanted.total(),
            found=found.total(),
            right=(found & wanted).total(),
            counts=all(got == true for got, true in counts),
            titles=ours["title"].casefold() == expected["title"].casefold(),
            pages=ours["pages"],
            milliseconds=milliseconds,
        )
        print(
            f"{path.stem}: {milliseconds / ours['pages']:.0f} ms a page; "
            f"figures and tables {', '.join(f'{got} of {true}' for got, true in counts)}; "
            f"missed {list(wanted - found)}; false {list(found - wanted)}"
        )
        if options.sheets:
            contact_sheet(read).save(options.sheets / f"{path.stem}.png")
    print(
        f"Headings: {total['right']} of {total['wanted']} found, {total['found'] - total['right']} false. "
        f"Of {len(options.papers)} papers, {total['titles']} have the right title and {total['counts']} the right "
        f"counts. Processor time: {total['milliseconds'] / total['pages']:.0f} ms a page."
    )


if __name__ == "__main__":
    main()
