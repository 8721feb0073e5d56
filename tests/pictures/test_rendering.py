import io
import shutil
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

import pytest
from PIL import Image, ImageCms, PngImagePlugin
from pptx import Presentation

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.pictures import Request, encoding, libreoffice, render_isolated
from d2s_eval.readers.pictures.disarming import disarm
from d2s_eval.readers.pictures.images import open_image
from d2s_eval.readers.pictures.rendering import render
from tests.tiny_documents import deck_pdf, encrypted_pdf, png

RED, WHITE = (255, 0, 0), (255, 255, 255)
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("d2s_eval.readers.decks.ocr.is_installed", lambda: False)
    monkeypatch.setattr(encoding, "LARGE_WIDTH", 1400)


def saved(image, path, **options):
    image.save(path, **options)
    return path


def rendered(path, how=render, **limits):
    (folder := path.parent / f"{path.name}-pages").mkdir()
    return how(Request(path.name, [path], folder, **limits))


def chunks(webp):
    place, names = 12, []
    while place < len(webp):
        size = int.from_bytes(webp[place + 4 : place + 8], "little")
        names.append(webp[place : place + 4])
        place += 8 + size + size % 2
    return names


def test_every_kind_of_file_gives_the_same_sizes_and_only_pixels(tmp_path):
    info, exif = PngImagePlugin.PngInfo(), Image.Exif()
    info.add_text("Software", "zebra")
    exif[0x0131] = "zebra"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    paths = [
        saved(Image.new("RGBA", (40, 10)), tmp_path / "a.png", pnginfo=info, icc_profile=profile),
        saved(Image.new("RGB", (4000, 1000)), tmp_path / "b.jpg", exif=exif, comment="zebra"),
    ]
    for path in paths:
        (page,) = rendered(path).pages
        sizes = {size: Image.open(file).size for size, file in page.files.items()}
        assert sizes == {"image": (1280, 320), "thumbnail": (160, 40), "large": (1400, 350)}
        assert all(chunks(file.read_bytes()) == [b"VP8 "] for file in page.files.values())


def test_a_pdf_keeps_each_pages_text_and_a_deck_has_no_large_size(tmp_path):
    (path := tmp_path / "deck.pdf").write_bytes(deck_pdf())
    pages = rendered(path, render_isolated).pages
    assert [page.text.splitlines()[0] for page in pages] == [
        "A Study of Parsing",
        *["Motivation"] * 2,
        "Results",
    ]
    assert all(Image.open(page.files["image"]).size == (1280, page.height) for page in pages)
    assert all(page.files.keys() == {"image", "thumbnail"} for page in pages)


def test_a_photograph_is_turned_upright(tmp_path):
    image, exif = Image.new("RGB", (40, 20), "white"), Image.Exif()
    image.paste(RED, (0, 0, 20, 20))
    exif[0x0112] = 6  # Turn it a quarter clockwise, which brings the left to the top.
    upright = open_image(saved(image, tmp_path / "a.jpg", exif=exif), 1280)
    assert upright.size == (20, 40)
    assert upright.getpixel((10, 5)) == pytest.approx(RED, abs=10)


@pytest.mark.parametrize(
    ("name", "mode", "colour", "options", "seen"),
    [
        ("clear.png", "RGBA", (0, 0, 0, 0), {}, WHITE),
        ("half.png", "LA", (0, 128), {}, (127,) * 3),
        ("palette.png", "P", 0, {"transparency": 0}, WHITE),
        ("deep.png", "I;16", 0x8080, {}, (128,) * 3),
        ("deep-clear.png", "I;16", 7, {"transparency": 7}, WHITE),
        ("print.jpg", "CMYK", (0, 255, 255, 0), {}, RED),
        ("bad-profile.png", "RGB", RED, {"icc_profile": b"nonsense"}, RED),
    ],
)
def test_colours_are_as_a_viewer_shows_them(tmp_path, name, mode, colour, options, seen):
    image = open_image(saved(Image.new(mode, (8, 8), colour), tmp_path / name, **options), 1280)
    assert (image.mode, image.getpixel((4, 4))) == ("RGB", pytest.approx(seen, abs=3))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"words", "is not a PNG"),
        ("a.png", png(Image.effect_noise((60, 60), 50))[:999], "is broken"),
        ("a.png", png(Image.new("L", (2, 100))), "times as tall"),
        ("a.png", png(Image.new("1", (400, 300))), "400 by 300 pixels"),
        ("a.pdf", encrypted_pdf(), "is encrypted"),
        ("a.pptx", b"words", "cannot be read as a PPTX"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr("d2s_eval.readers.pictures.images.MAX_PIXELS", 100_000)
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        rendered(path)


def test_four_decks_of_photographs_open_within_the_rounds_budget():
    photograph = Image.frombytes("RGB", (320, 240), Random(0).randbytes(320 * 240 * 3))
    photograph = Image.blend(photograph, Image.new("RGB", photograph.size, "grey"), 0.7)
    first = encoding.encode_page(photograph, is_poster=False, is_first=True)
    later = encoding.encode_page(photograph, is_poster=False, is_first=False)
    assert 4 * len(first["image"]) + 80 * len(first["thumbnail"]) < 430_000 < 4 * len(later["image"])


def linking_deck(path, *targets):
    """A slide for each target, filled by a picture that is only a link to it, and a hidden slide."""
    deck = Presentation()
    for target in targets:
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        content = io.BytesIO(png(Image.new("L", (2, 2))))
        picture = slide.shapes.add_picture(content, 0, 0, deck.slide_width, deck.slide_height)
        kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        blip = picture.element.blipFill[0]
        del blip.attrib[f"{{{kind}}}embed"]
        blip.set(f"{{{kind}}}link", slide.part.relate_to(target, f"{kind}/image", is_external=True))
        slide.shapes.title.text = "Shown"
        slide.notes_slide.notes_text_frame.text = "Made by zebra"
    deck.slides.add_slide(deck.slide_layouts[5]).element.set("show", "0")
    deck.save(path)
    return path


@pytest.fixture
def listener():
    """A server of our own on loopback, which records what it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def log_error(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/a.png", asked
        server.shutdown()


@needs_libreoffice
def test_libreoffice_follows_no_link_that_it_would_follow_alone(tmp_path, listener):
    address, asked = listener
    private = saved(Image.new("RGB", (9, 9), RED), tmp_path / "private.png")
    path = linking_deck(tmp_path / "deck.pptx", private.as_uri(), address)

    result = rendered(path, render_isolated)
    assert [page.text.count("Shown") for page in result.pages] == [1, 1]
    assert not any("zebra" in page.text for page in result.pages)
    assert sorted(result.notes) == [
        "is shown without its 1 hidden slide",
        "is shown without its 2 linked pictures",
    ]
    assert Image.open(result.pages[0].files["image"]).getpixel((900, 800)) == pytest.approx(WHITE, abs=5)
    assert asked == []

    profile = f"-env:UserInstallation={(tmp_path / 'plain').as_uri()}"
    plain = ["soffice", profile, "--headless", "--convert-to", "png", "--outdir", tmp_path, path]
    subprocess.run(plain, check=True, capture_output=True, timeout=300)
    is_leaked = Image.open(tmp_path / "deck.png").convert("RGB").getpixel((600, 600)) == RED
    assert is_leaked or asked, "This LibreOffice follows no link anyway, so the deck above proves nothing."


def test_macros_and_embedded_files_never_reach_libreoffice(tmp_path):
    path = linking_deck(tmp_path / "deck.pptx")
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"><image href="private.png"/></svg>'
    added = {
        "ppt/vbaProject.bin": b"\xd0\xcf\x11\xe0",
        "ppt/embeddings/sheet.xlsx": b"PK\x03\x04",
        "ppt/media/drawing.png": svg,
        "ppt/media/drawing.xml": svg,
        "mimetype": b"application/vnd.oasis.opendocument.presentation",
    }
    with zipfile.ZipFile(path, "a") as archive:
        for name, content in added.items():
            archive.writestr(name, content)
    disarm(path, copy := tmp_path / "copy.pptx")
    assert not added.keys() & set(zipfile.ZipFile(copy).namelist())
    assert "ppt/slides/slide1.xml" in zipfile.ZipFile(copy).namelist()


def test_without_libreoffice_the_message_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr(libreoffice, "PROGRAMS", ["no-such-office"])
    with pytest.raises(
        InputError, match=r"deck\.pptx: needs LibreOffice.*Install it.*or save the deck as PDF"
    ):
        rendered(linking_deck(tmp_path / "deck.pptx"))


def test_a_converter_that_hangs_is_ended(tmp_path, monkeypatch):
    (stand_in := tmp_path / "soffice").write_text("#!/bin/sh\nexec /bin/sleep 30\n")
    stand_in.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="more than the limit of 1 second"):
        rendered(linking_deck(tmp_path / "deck.pptx"), render_isolated, seconds=1)
