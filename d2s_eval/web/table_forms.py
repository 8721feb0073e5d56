"""What the pages that read a table have in common."""

from contextlib import AbstractContextManager
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from d2s_eval.readers.errors import PARAMETERS, advice_naming
from d2s_eval.readers.table_files import SUFFIXES

ACCEPT_TABLES = {"accept": ",".join(SUFFIXES)}
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western European (Windows-1252)",
    "mac_roman": "Western European (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859_2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8_r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
    "gb18030": "Simplified Chinese (GBK, GB 18030)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS, cp932)",
    "cp949": "Korean (EUC-KR, cp949)",
}


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """A field for one or several files. It offers tables, unless it is given another widget."""

    widget = FilesInput({**ACCEPT_TABLES})

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile[bytes]]:
        return [forms.FileField.clean(self, file) for file in data or [None]]


class TableForm(forms.Form):
    file = forms.FileField(
        label="Your table",
        max_length=255,
        help_text="CSV, TSV, XLSX or JSON.",
        widget=forms.FileInput(ACCEPT_TABLES),
    )
    encoding = forms.ChoiceField(
        choices={"": "Detect it"} | ENCODINGS,
        required=False,
        help_text="Choose one if the file is refused, or if its letters look wrong.",
    )

    def naming_fields(self) -> AbstractContextManager[None]:
        """Make a reader's advice name this form's fields."""
        return advice_naming(
            {name: f"the field “{self[name].label}”" for name in PARAMETERS if name in self.fields}
        )
