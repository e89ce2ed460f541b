"""CSV as spreadsheets and people write it, and as spreadsheets can safely open it."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from marchland.errors import MarchlandError, Warn
from marchland.limits import MAX_TEXT_BYTES

_SEPARATORS = ",;\t|"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "mac_roman", "cp850", "cp932", "gbk")
_GARBLED = re.compile(
    r"[^\w\s\x00-\x7f’‘“”–—…]|[ªº¹²³¼½¾ƒµˆ\uff61-\uff9f]|[a-zà-ÿа-я][À-ÞŠŒŽŸА-Я]|[À-ÿĀ-ž]{3}"  # noqa: RUF001
    r"|[A-Za-z][\u0400-\u9fff]|[\u0400-\u9fff][A-Za-z]|[A-Za-z][’‘“”–—…](?![A-Za-z ])|[a-z][‘“”…][a-z]"  # noqa: RUF001
)
"""What the right code page seldom gives: stray symbols, capitals within words, and words of mixed scripts."""
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_PADDED = re.compile(r"('*)(?:\s.*|.*\s)\1", re.DOTALL)
_LINES_ABOVE_HEADER = 50


def decoded_table(content: bytes, path: Path, warn: Warn) -> str:
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and content[:200].count(0) > len(content[:200]) // 4:
        encoding = "utf-16-be" if content[:200:2].count(0) > content[1:200:2].count(0) else "utf-16-le"
    with suppress(UnicodeDecodeError):
        return content.decode(encoding)
    readings = {}
    for page in _CODE_PAGES if encoding == "utf-8-sig" else ():
        with suppress(UnicodeDecodeError):
            readings[page] = content.decode(page)
    if not readings:
        raise MarchlandError("this is not text, or it is cut short", path)
    page = min(readings, key=lambda page: len(_GARBLED.findall(readings[page])))
    warn(f"{path}: it is not in UTF-8, and was read as {page}; if a name looks wrong, save it as UTF-8")
    return readings[page]


def _guarded(text: str) -> str:
    """Apostrophes keep a formula from running, and spaces at the ends from being trimmed."""
    if _PADDED.fullmatch(text):
        return f"'{text}'"
    return f"'{text}" if _FORMULA.match(text) else text


def _unguarded(cell: str) -> str:
    if cell.startswith("'"):
        for text in (cell[1:-1], cell[1:]):
            if _guarded(text) == cell:
                return text
    return cell


def table_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the mark by which Excel knows it. Text is quoted, so no other separator can split it."""
    out = io.StringIO()
    guarded = ([_guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(guarded)
    return out.getvalue().encode("utf-8-sig", errors="replace")


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_TEXT_BYTES)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _heading(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


def read_table(
    text: str, is_header: Callable[[Sequence[str]], bool], path: Path
) -> list[tuple[int, dict[str, str]]] | None:
    """Each row under the header, with its line, by lower-case heading. None if no line is a header."""
    for separator in _SEPARATORS:
        rows = _rows(text, separator)
        with suppress(csv.Error):
            for line, cells in rows:
                if is_header(header := list(map(_heading, cells))):
                    return list(_records(header, rows, path))
                if line > _LINES_ABOVE_HEADER:
                    break
    return None


def _records(
    header: list[str], rows: Iterable[tuple[int, list[str]]], path: Path
) -> Iterator[tuple[int, dict[str, str]]]:
    for line, cells in rows:
        if any(cells[len(header) :]):
            cause = "the row has more cells than the header; put quotes round a name that holds a separator"
            raise MarchlandError(cause, path, line)
        is_remark = not any(cells[1:]) and cells[:1] and cells[0].startswith("#")
        if any(cells) and not is_remark and list(map(_heading, cells)) != header:
            yield line, {key: _unguarded(cell) for key, cell in zip(header, cells, strict=False) if cell}
