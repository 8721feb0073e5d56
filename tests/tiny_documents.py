"""Small papers and decks as real PDF files, whose content a test knows."""

import io
from random import Random
from unittest.mock import patch

from PIL import Image, ImageDraw

from d2s_eval.corpus.uploading import upload_documents
from d2s_eval.readers.isolation import read_document
from tests.building import work

SLIDE, SHEET = (720, 405), (612, 792)


def text(words, x, y, size=20, *, bold=False):
    """With y counted from the top of the page."""
    return "text", words, x, y, size, bold


def picture(image, x, y, width):
    return "picture", image, x, y, width


def make_pdf(pages, size=SLIDE, *, trailer=""):
    fonts = [
        f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica{each}/Encoding/WinAnsiEncoding>>"
        for each in ("", "-Bold")
    ]
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", *map(str.encode, fonts)]

    def add(entries, stream=None):
        body = f"<<{entries}>>".encode()
        if stream is not None:
            body = f"<<{entries}/Length {len(stream)}>>\nstream\n".encode() + stream + b"\nendstream"
        objects.append(body)
        return len(objects)

    def add_page(marks):
        content, images = "", ""
        for kind, what, x, y, extent, *bold in marks:
            if kind == "text":
                content += f"BT /F{int(*bold)} {extent} Tf {x} {size[1] - y} Td <{what.encode('cp1252').hex()}> Tj ET\n"
            else:
                shape = f"/Width {what.width}/Height {what.height}/ColorSpace/DeviceGray/BitsPerComponent 8"
                number, height = (
                    add(f"/Subtype/Image{shape}", what.tobytes()),
                    extent * what.height / what.width,
                )
                images += f"/I{number} {number} 0 R"
                content += f"q {extent} 0 0 {height} {x} {size[1] - y - height} cm /I{number} Do Q\n"
        resources = f"/Resources<</Font<</F0 3 0 R/F1 4 0 R>>/XObject<<{images}>>>>"
        box = f"/MediaBox[0 0 {size[0]} {size[1]}]"
        return add(f"/Type/Page/Parent 2 0 R{box}{resources}/Contents {add('', content.encode())} 0 R")

    kids = " ".join(f"{add_page(marks)} 0 R" for marks in pages)
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()
    file, table = b"%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return (
        file
        + f"{table}trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(file)}\n%%EOF".encode()
    )


def encrypted_pdf():
    keys = f"/O<{'ab' * 32}>/U<{'cd' * 32}>"
    return make_pdf([[]], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>/ID[<00><00>]")


def drawing(seed):
    random, image = Random(seed), Image.new("L", (240, 150), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, 239, 149), outline=0, width=2)
    for _ in range(14):
        x, y = random.randrange(200), random.randrange(115)
        shape = random.choice((pen.ellipse, pen.rectangle))
        shape((x, y, x + random.randint(12, 40), y + random.randint(12, 35)), random.randrange(200))
    return image


def png(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def slide(title, *bullets):
    return [text(title, 40, 55, 32), *(text(f"• {line}", 50, 110 + 36 * n) for n, line in enumerate(bullets))]


def paper_pdf(topic="Parsing"):
    """Two sections, and one figure."""

    def paragraph(top, subject):
        line = f"This is what we have to say about {subject}, at some length and in plain words. It has point"
        return [text(f"{line} {n}.", 72, top + 12 * n, 10) for n in range(6)]

    marks = [
        text(f"A Study of {topic}", 200, 90, 18, bold=True),
        text("Abstract", 72, 140, 12, bold=True),
        *paragraph(160, "the whole"),
        text("1 Introduction", 72, 260, 12, bold=True),
        *paragraph(280, "the problem"),
        picture(drawing(topic), 186, 370, 240),
        text("Figure 1: The shapes that we study.", 220, 538, 9),
        text("2 Results", 72, 580, 12, bold=True),
        *paragraph(600, "the answer"),
    ]
    return make_pdf([marks], SHEET)


def deck_pdf(topic="Parsing"):
    """A cover, a slide in two overlays, and one with the paper's figure."""
    why = (f"{topic} is slow today", "Nobody has measured why")
    return make_pdf(
        [
            [text(f"A Study of {topic}", 170, 180, 40), text("Written by some people", 250, 250)],
            slide("Motivation", why[0]),
            slide("Motivation", *why),
            [*slide("Results", "Ours is twice as fast"), picture(drawing(topic), 330, 150, 330)],
        ]
    )


def pair(topic="Parsing"):
    key = topic.lower()
    return [(f"{key}.pdf", paper_pdf(topic)), (f"{key}.slides.pdf", deck_pdf(topic))]


READINGS = {}


def read_once(request):
    """Read in this process, and remember the result, since most tests upload the same few files."""
    path = request.path
    key = path.name, path.read_bytes(), request.with_page_images, *request.figures.items()
    if key not in READINGS:
        READINGS[key] = read_document(request)
    return READINGS[key]


def work_here():
    """Run the queued jobs, without starting a child for each file."""
    with patch("d2s_eval.corpus.reading.read_isolated", read_once):
        work()


def import_files(workspace, files, corpus="papers", split=""):
    upload = upload_documents(workspace, corpus, files, split)
    work_here()
    return upload
