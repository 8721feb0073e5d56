"""Opening a user's image as it is meant to look: upright, in sRGB, on white."""

import io
from pathlib import Path

from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import MAX_BYTES
from d2s_eval.readers.pdfs import read_bytes

FORMATS = ("PNG", "JPEG", "WEBP")
MAX_PIXELS = 200_000_000  # A0 at 300 dots an inch has 140 million.


def open_image(path: Path, width: int) -> Image.Image:
    """Open an image as RGB, or raise `InputError`. A JPEG far larger than `width` is decoded smaller."""
    Image.MAX_IMAGE_PIXELS = None  # Our own limit takes its place.
    try:
        image = Image.open(io.BytesIO(read_bytes(path, MAX_BYTES)), formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            cause = (
                f"has {image.width:,} by {image.height:,} pixels; the limit is {MAX_PIXELS // 10**6} million"
            )
            raise InputError(path.name, cause)
        if image.format in ("PNG", "WEBP") and getattr(image, "is_animated", False):
            raise InputError(path.name, "is an animation; save each of its frames as a page")
        image.draft(None, (width, width))
        ImageOps.exif_transpose(image, in_place=True)
        return _on_white(_in_eight_bits(image))
    except UnidentifiedImageError as error:
        raise InputError(path.name, "is broken, or is not a PNG, JPEG or WebP image") from error
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(path.name, f"is broken ({error}); export it again") from error


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Scale 16-bit grey, which Pillow's own conversion would clip to white."""
    if not image.mode.startswith("I"):
        return image
    wide = image.convert("I")
    grey = wide.point(lambda level: level / 257 + 0.5).convert("L")
    if (clear := grey.info.pop("transparency", None)) is not None:
        grey.putalpha(wide.point([0 if level == clear else 255 for level in range(2**16)], "L"))
    return grey


def _on_white(image: Image.Image) -> Image.Image:
    colours = _in_srgb(image)
    if not image.has_transparency_data:
        return colours
    page = Image.new("RGB", image.size, "white")
    page.paste(colours, mask=image.convert("RGBA").getchannel("A"))
    return page


def _in_srgb(image: Image.Image) -> Image.Image:
    """Apply the image's colour profile. One that is damaged is ignored, as browsers ignore it."""
    if profile := image.info.get("icc_profile"):
        plain = image.convert({"CMYK": "CMYK", "L": "L", "LA": "L"}.get(image.mode, "RGB"))
        try:
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(plain, io.BytesIO(profile), srgb, outputMode="RGB") or plain
        except ImageCms.PyCMSError:
            pass
    return image.convert("RGB")
