"""Tables for download, streamed. What people typed stays text when a spreadsheet opens it."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import Any

from django.db.models import Model, QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from d2s_eval.web.workbooks import write_workbook

Cell = str | int | float | bool | None
ROWS_A_CHUNK = 2_000
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    JSONL = "jsonl"


@dataclass(frozen=True)
class Export:
    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]


def in_batches(rows: QuerySet[Model, Any], *fields: str) -> Iterator[tuple[Any, ...]]:
    """Yield the fields of every row, by short queries: on SQLite, one long read would hold up every rater."""
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", *fields)[:ROWS_A_CHUNK]):
        yield from (row[1:] for row in batch)
        last = batch[-1][0]


def encode(export: Export, file_format: Format) -> Iterator[bytes]:
    return {Format.CSV: _csv, Format.XLSX: _xlsx, Format.JSONL: _json_lines}[file_format](export)


def download(export: Export, file_format: Format, *, for_excel: bool = False) -> StreamingHttpResponse:
    content_type = {
        Format.CSV: "text/csv; charset=utf-8",
        Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        Format.JSONL: "application/jsonl; charset=utf-8",
    }[file_format]
    # Without a byte order mark, Excel takes a CSV file for the local encoding, and garbles it.
    start = [codecs.BOM_UTF8] if for_excel and file_format == Format.CSV else []
    return attachment(chain(start, encode(export, file_format)), f"{export.name}.{file_format}", content_type)


def attachment(content: Iterable[bytes], filename: str, content_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    return StreamingHttpResponse(content, content_type, headers={"Content-Disposition": str(disposition)})


def _chunks(export: Export) -> Iterator[list[Sequence[Cell]]]:
    rows = iter(export.rows)
    while chunk := list(islice(rows, ROWS_A_CHUNK)):
        yield chunk


def _csv(export: Export) -> Iterator[bytes]:
    yield _csv_lines([export.header])
    yield from map(_csv_lines, _chunks(export))


def _csv_lines(rows: Sequence[Sequence[Cell]]) -> bytes:
    risky = {cell for cell in set(chain(*rows)) if isinstance(cell, str) and cell.startswith(FORMULA_STARTS)}
    if risky:
        rows = [[f"'{cell}" if cell in risky else cell for cell in row] for row in rows]
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    return lines.getvalue().encode()


def _json_lines(export: Export) -> Iterator[bytes]:
    for chunk in _chunks(export):
        yield "".join(f"{json.dumps(dict(zip(export.header, row, strict=True)))}\n" for row in chunk).encode()


def _xlsx(export: Export) -> Iterator[bytes]:
    with TemporaryFile() as file:
        write_workbook(file, export.header, _chunks(export))
        file.seek(0)
        while block := file.read(1 << 16):
            yield block
