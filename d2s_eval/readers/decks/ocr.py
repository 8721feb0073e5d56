"""Reading a page that is only a picture, with Tesseract."""

import io
import os
import re
import shutil
import subprocess

from lxml import etree
from PIL.Image import Image

from d2s_eval.readers.decks.blocks import Block

WIDTH = 1600  # Pixels.
LEAST_CONFIDENCE = 60  # Below it, a row is usually part of a drawing.
MISREAD_BULLET = re.compile(r"^[e°«»+=¢©®@m] (?=\w)")


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def recognise(image: Image) -> list[Block]:
    """Read the rows of text in an image. There are none if Tesseract fails on it."""
    file = io.BytesIO()
    image.save(file, "PPM")
    result = subprocess.run(
        ["tesseract", "stdin", "stdout", "--dpi", "200", "hocr"],
        input=file.getvalue(),
        capture_output=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    if result.returncode:
        return []
    rows = []
    for line in dict.fromkeys(etree.fromstring(result.stdout).iterfind(".//*[@class='ocrx_word']/..")):
        confidences = [_numbers(word, "x_wconf")[0] for word in line]
        text = " ".join("".join(map(str, line.itertext())).split())
        if text and sum(confidences) / len(confidences) >= LEAST_CONFIDENCE:
            left, _, right, bottom = (each / image.height for each in _numbers(line, "bbox"))
            size = _numbers(line, "x_size")[0] / image.height
            baseline = bottom + (_numbers(line, "baseline") or [0])[-1] / image.height
            row = Block(
                MISREAD_BULLET.sub("• ", text),
                left,
                right,
                baseline - 0.8 * size,
                baseline + 0.2 * size,
                size,
            )
            rows.append(row.unmarked())
    return [row for row in rows if row.text and row.size > 0]


def _numbers(element: etree._Element, name: str) -> list[float]:
    """Read one property from an hOCR title, such as "bbox 10 20 30 40; x_size 31.5"."""
    found = re.search(rf"\b{name} ([^;]+)", element.get("title", ""))
    return [float(number) for number in found[1].split()] if found else []
