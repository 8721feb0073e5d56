"""PDFs written operator by operator, so that what is on each page is known."""

import random
import re
import textwrap

FONTS = {"roman": "Times-Roman", "bold": "Times-Bold", "italic": "Times-Italic", "sans": "Helvetica-Bold"}
WORDS = re.findall(
    r"\w+", "model reads every paper with care and writes slides about results that people rate"
)
TOP, BOTTOM = 80, 720


def text(x, y, words, font="roman", size=10):
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({words}) Tj ET"


def block(x, y, width, height, colour):
    return (
        f"q {' '.join(str(part / 255) for part in colour)} rg {x} {792 - y - height} {width} {height} re f Q"
    )


def write_pdf(path, pages, *, sideways=False, trailer=""):
    fonts = " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for key, name in FONTS.items()
    )
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    size, turn = ("792 612", "0 1 -1 0 792 0 cm\n") if sideways else ("612 792", "")
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>"]
    for page in pages:
        stream = turn + "\n".join(page)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size}] /Contents {len(objects) + 2} 0 R "
            f"/Resources << /Font << {fonts} >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    path.write_bytes(f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF".encode("latin-1"))
    return path


class Typesetter:
    """Fills columns from the top, with a running head, page numbers and perhaps line numbers."""

    def __init__(self, seed, columns=1, numbered_lines=False):
        self.random = random.Random(seed)
        self.lefts, self.characters = ([72], 105) if columns == 1 else ([60, 320], 52)
        self.numbered_lines, self.count = numbered_lines, 0
        self.pages, self.column, self.y = [], 0, TOP
        self._new_page()
        self.pages[0].append(text(150, 90, "Reading Papers by Their Shape", "bold", 18))
        self.pages[0].append(text(220, 115, "Ann Author, Some University", size=11))
        self.y = 150

    def _new_page(self):
        self.pages.append(
            [text(72, 45, "Journal of Running Heads", size=9), text(300, 760, len(self.pages) + 1)]
        )

    def room(self, height):
        if self.y + height > BOTTOM:
            self.column = (self.column + 1) % len(self.lefts)
            if self.column == 0:
                self._new_page()
            self.y = 150 if len(self.pages) == 1 else TOP
        return self.lefts[self.column]

    def line(self, words, font="roman", size=10):
        x = self.room(0)
        self.count += 1
        if self.numbered_lines:
            self.pages[-1].append(text(x - 22, self.y, f"{self.count:03}", size=6))
        self.pages[-1].append(text(x, self.y, words, font, size))
        self.y += 12

    def heading(self, words, font="bold", size=12):
        self.y += 14
        self.room(40)
        self.line(words, font, size)
        self.y += 4

    def paragraph(self, count=9):
        sentences = [" ".join(self.random.choices(WORDS, k=14)).capitalize() + "." for _ in range(count)]
        for line in textwrap.wrap(" ".join(sentences), self.characters):
            self.line(line)
        return sentences

    def figure(self, caption, colour, caption_first=False):
        x = self.room(150)
        picture, words = (self.y + 30, self.y + 10) if caption_first else (self.y + 5, self.y + 102)
        self.pages[-1] += [block(x + 20, picture, 160, 80, colour), text(x + 60, picture + 40, "Innards")]
        self.pages[-1] += [text(x, words + 10 * row, line, size=8) for row, line in enumerate(caption)]
        self.y += 140
