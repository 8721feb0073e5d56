"""Turning a PPTX file into a PDF with LibreOffice, in a new profile that runs no macro and loads no link."""

import os
import shutil
import subprocess
from pathlib import Path

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.pictures.disarming import disarm

PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
ABSENT = (
    "needs LibreOffice to be shown, and the worker has none. Install it (on Debian or Ubuntu: "
    "apt install libreoffice-impress) and import again, or save the deck as PDF"
)
PASSED_ON = ("PATH", "LANG", "LC_ALL", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "HOME")  # HOME has users' fonts.
PDF_EXPORT = {"ExportNotes": "false", "ExportNotesPages": "false", "ExportHiddenSlides": "false"}
SECURITY = {
    "MacroSecurityLevel": "3",
    "DisableMacrosExecution": "true",
    "DisableActiveContent": "true",
    "BlockUntrustedRefererLinks": "true",
}


def convert_to_pdf(path: Path, folder: Path) -> tuple[Path, list[str]]:
    """Return a PDF of the deck, made in an empty folder, and notes on what it lacks."""
    copy = folder / "deck.pptx"  # A slide can show its file's name.
    notes = disarm(path, copy)
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        raise InputError(path.name, ABSENT)
    result = subprocess.run(
        [
            program,
            f"-env:UserInstallation={_profile(folder).as_uri()}",
            *("--headless", "--norestore", "--nolockcheck"),
            "--infilter=Impress MS PowerPoint 2007 XML",  # Or it would go by the content, whatever that is.
            *("--convert-to", "pdf:impress_pdf_Export", "--outdir", folder, copy),
        ],
        env={name: os.environ[name] for name in PASSED_ON if name in os.environ} | {"TMPDIR": str(folder)},
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    pdf = copy.with_suffix(".pdf")
    if result.returncode or not pdf.exists():
        cause = "could not be opened by LibreOffice; check that Impress is installed, or save the deck as PDF"
        raise InputError(path.name, cause)
    return pdf, notes


def _profile(folder: Path) -> Path:
    settings = {"Common/Security/Scripting": SECURITY, "Common/Filter/PDF/Export": PDF_EXPORT}
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{group}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for group, values in settings.items()
        for name, value in values.items()
    )
    user = folder / "profile" / "user"
    user.mkdir(parents=True)
    (user / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    return user.parent
