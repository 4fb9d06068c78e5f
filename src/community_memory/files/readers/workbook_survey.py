"""What a worksheet's XML says that the library which reads its values doesn't pass on.

The library gives a formula's error as a blank, the 7 that is shown as 007 as 7, a long ID as a
rounded float, and a date before 1900 as midnight. It also allocates the whole rectangle around a
sheet's cells, and ends the process if that fails, so the rectangle is measured first.
"""

import io
import posixpath
import re
import shutil
import string
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from xml.etree.ElementTree import Element
from xml.sax.handler import ContentHandler
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from defusedxml import ElementTree, sax

from community_memory.files.rows.cells import cell_text

_BLOCK_BYTES = 1 << 20
_REFERENCE = re.compile("([A-Za-z]{1,9})([0-9]{1,12})")
_LETTERS, _DIGITS = string.ascii_uppercase.encode(), string.digits.encode()
# A float holds fifteen digits exactly.
_EXACT_DIGITS = 15
_LONG_NUMBER = re.compile(rb"<v>-?[0-9]{16}")
# A cell's place, or an empty match for a cell that is spelt in any other way.
_CELL = re.compile(
    rb'<c(?: r="([A-Z]{1,3}[0-9]{1,7})"(?: s="[0-9]+")?(?: t="[a-zA-Z]+")? ?/?>|(?![a-zA-Z]))'
)
_NUMBER_OR_ERROR = re.compile(
    r'<c r="([A-Z]+)([0-9]+)"(?: s="([0-9]+)")?(?: t="([en])")? ?>\s*'
    r"(?:<f[^<]*(?:</f>\s*)?)?<v>([^<]*)"
)
# Excel's own formats of dates, and the parts of a custom format that are not codes.
_DATE_FORMATS = dict.fromkeys(("14", "15", "16", "17", "22"), "y")
_LITERALS = re.compile(r'"[^"]*"|\[[^][]*\]|[\\_*].')
_UNUSUAL = re.compile(rb":c[\s/>]"), re.compile(b"<!")


class Failed(str):
    """A formula's error, such as ``#N/A``, which matters only if its column is read."""

    __slots__ = ()


@dataclass(slots=True)
class Survey:
    """Rows and columns count from 1."""

    #: Those that hold a cell.
    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    cells: int = 0
    #: By row and then column, the text of the cells that the library would misread.
    corrections: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


@dataclass(frozen=True, slots=True)
class _Styles:
    #: The width of each style that pads whole numbers with zeros, by the style's number.
    padding: dict[str, int]
    dates: set[str]
    day_zero: datetime

    def correction(self, kind: str, style: str, text: str) -> str | None:
        """A number's or an error's text, if the library would give another."""
        if kind == "e":
            return Failed(text)
        if style in self.dates and text.startswith("-"):
            with suppress(OverflowError):
                return cell_text(self.day_zero + timedelta(seconds=round(float(text) * 86_400)))
            return Failed("#VALUE!")
        width = self.padding.get(style, 0)
        if (width or len(text) > _EXACT_DIGITS) and text.removeprefix("-").isdigit():
            return text.zfill(width)
        return None


class Surveyor:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self._package = package
        self._parts = {name.replace("\\", "/").lower(): name for name in package.namelist()}
        targets = {
            link.get("Id"): posixpath.join("/xl", link.get("Target", ""))
            for link in self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        }
        sheets = [
            (sheet.get("name"), targets[link])
            for sheet in self._elements("xl/workbook.xml", "sheet")
            for name, link in sheet.items()
            if name.endswith("}id")
        ]
        self._sheets = dict(sheets)
        # Otherwise the sheet that is measured might not be the one that is read.
        if len(self._parts) < len(package.namelist()) or len(self._sheets) < len(sheets):
            raise ValueError("two of its parts have one name")
        self._styles = self._read_styles()

    def survey(self, sheet: str, *, exactly: bool = False) -> Survey:
        """Unless ``exactly``, cells that hold only a style may count too."""
        part = self._part_of(sheet)
        if not exactly and (survey := self._skim(part)):
            return survey
        walk = _Walk(self._styles)
        with self._package.open(part) as file:
            sax.parse(file, walk)
        return walk.survey

    def without_gaps(self, sheet: str, survey: Survey) -> io.BytesIO:
        """A copy of the workbook, in which that sheet has no empty rows or columns."""
        part, content = self._part_of(sheet), io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for name in self._package.namelist():
                with self._package.open(name) as old, copy.open(name, "w", force_zip64=True) as new:
                    if name != part:
                        shutil.copyfileobj(old, new)
                        continue
                    with io.TextIOWrapper(new, "utf-8", newline="") as text:
                        sax.parse(old, _Mover(survey, text))
        content.seek(0)
        return content

    def _part_of(self, sheet: str) -> str:
        return self._parts[posixpath.normpath(self._sheets[sheet]).lstrip("/").lower()]

    def _skim(self, part: str) -> Survey | None:
        """Several times quicker than parsing. None unless cells are spelt as Excel spells them."""
        survey = Survey()
        marks = [b' t="e"', *(f' s="{style}"'.encode() for style in self._styles.padding)]
        marks += [b"<v>-"] if self._styles.dates else []
        for block in self._blocks(part):
            found = _CELL.findall(block)
            if b"" in found or any(mark.search(block) for mark in _UNUSUAL):
                return None
            if found:
                joined = b" ".join(found)
                survey.rows.update(map(int, set(joined.translate(None, _LETTERS).split())))
                columns = map(bytes.decode, set(joined.translate(None, _DIGITS).split()))
                survey.columns.update(map(_column_number, columns))
                survey.cells += len(found)
            if any(mark in block for mark in marks) or _LONG_NUMBER.search(block):
                cells = _NUMBER_OR_ERROR.findall(block.decode(errors="replace"))
                for letters, row, style, kind, text in cells:
                    if (right := self._styles.correction(kind, style or "0", text)) is not None:
                        survey.corrections[int(row)][_column_number(letters)] = right
        return survey if survey.cells else None

    def _blocks(self, part: str) -> Iterator[bytes]:
        """Each ends just before a row, so that no cell is split."""
        with self._package.open(part) as file:
            held: list[bytes] = []
            while block := file.read(_BLOCK_BYTES):
                whole, tag, rest = block.rpartition(b"<row")
                if tag:
                    yield b"".join([*held, whole])
                    held = []
                held += [tag, rest]
            yield b"".join(held)

    def _read_styles(self) -> _Styles:
        codes: list[str] = []
        if (part := "xl/styles.xml") in self._parts:
            formats = _DATE_FORMATS | {
                each.get("numFmtId", ""): each.get("formatCode", "")
                for each in self._elements(part, "numFmt")
            }
            styles = (style for some in self._elements(part, "cellXfs") for style in some)
            codes = [formats.get(style.get("numFmtId", ""), "")[:255] for style in styles]
        settings = self._elements("xl/workbook.xml", "workbookPr")
        from_1904 = any(each.get("date1904") in ("1", "true") for each in settings)
        return _Styles(
            {str(n): len(code) for n, code in enumerate(codes) if re.fullmatch("00+", code)},
            {
                str(n)
                for n, code in enumerate(codes)
                if re.search("[dyDY]", _LITERALS.sub("", code))
            },
            datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30"),
        )

    def _elements(self, part: str, tag: str) -> Iterator[Element]:
        return ElementTree.fromstring(self._package.read(self._parts[part])).iterfind(
            f".//{{*}}{tag}"
        )


class _Cursor:
    """The place of the cell being parsed. A row or a cell that omits its own follows the last."""

    def __init__(self) -> None:
        self.row = self.column = self._open_row = 0

    def enter(self, tag: str, attrs: AttributesImpl) -> None:
        if tag == "row":
            self._open_row, self.column = int(attrs.get("r") or self._open_row + 1), 0
        elif tag == "c":
            self.row, self.column = self._open_row, self.column + 1
            if (reference := attrs.get("r")) is not None:
                if not (place := _REFERENCE.fullmatch(reference)):
                    raise ValueError(f"there is no cell {reference}")
                self.row, self.column = int(place[2]), _column_number(place[1])


class _Walk(ContentHandler):
    def __init__(self, styles: _Styles) -> None:
        super().__init__()
        self.survey = Survey()
        self._styles = styles
        self._at = _Cursor()
        self._kind = self._style = ""
        self._value: list[str] | None = None

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self._at.enter(tag := name.rpartition(":")[2], attrs)
        if tag == "c":
            self._kind, self._style = attrs.get("t", "n"), attrs.get("s", "0")
        elif tag in ("v", "is"):
            self.survey.rows.add(self._at.row)
            self.survey.columns.add(self._at.column)
            self.survey.cells += 1
            self._value = [] if tag == "v" and self._kind in ("n", "e") else None

    def characters(self, content: str) -> None:
        if self._value is not None:
            self._value.append(content)

    def endElement(self, name: str) -> None:
        if self._value is not None:
            text, self._value = "".join(self._value), None
            if (right := self._styles.correction(self._kind, self._style, text)) is not None:
                self.survey.corrections[self._at.row][self._at.column] = right


class _Mover(XMLGenerator):
    """Copies a sheet, with each cell moved up and left over the empty rows and columns."""

    def __init__(self, survey: Survey, output: io.TextIOBase) -> None:
        super().__init__(output, "utf-8")
        self._at = _Cursor()
        self._rows = {old: new for new, old in enumerate(sorted(survey.rows), 1)}
        self._columns = {old: _letters(new) for new, old in enumerate(sorted(survey.columns), 1)}

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self._at.enter(tag := name.rpartition(":")[2], attrs)
        if tag == "c":  # One in an empty row or column has no value, so its place doesn't matter.
            place = f"{self._columns.get(self._at.column, 'A')}{self._rows.get(self._at.row, 1)}"
            attrs = AttributesImpl(dict(attrs.items()) | {"r": place})
        super().startElement(name, attrs)


def _letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + string.ascii_uppercase[last]


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    return sum((ord(c) - ord("A") + 1) * 26**at for at, c in enumerate(letters.upper()[::-1]))
