"""From a row's cells, which may be typed, to a statement."""

from datetime import date, datetime, time
from decimal import Decimal
from numbers import Integral, Real
from uuid import UUID

#: Stand-ins for a worksheet's cells that have no value of their own.
UNSAVED, MERGED = "#UNSAVED!", "#MERGED!"
#: What a spreadsheet gives in place of a value, and what to say of it.
FAULTS = {
    error: f"holds the error {error}."
    for error in (
        *("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
        *("#ERROR!", "#NV", "#BEZUG!", "#WERT!", "#N/D", "#¡REF!", "#¡VALOR!", "#VALEUR!"),
    )
} | {
    UNSAVED: "holds a formula with no saved value. Recalculate it in a spreadsheet, and save it.",
    MERGED: "is merged with one above. Unmerge them, and fill in each.",
}


def cell_text(cell: object) -> str | None:
    """A typed cell as a person would have typed it. Raises ``ValueError`` if it has no text."""
    match cell:
        case None | str():
            return cell
        case bool():
            return str(cell).lower()
        case Real() if not isinstance(cell, Integral):
            # Spreadsheets and data frames turn whole numbers into floats, and gaps into NaN.
            return None if cell != cell else str(cell).removesuffix(".0")
        case Decimal():
            return None if cell.is_nan() else format(cell, "f")  # Never as 1E-7.
        case Integral() | UUID():
            return str(cell)
        case datetime() if cell.tzinfo is None and cell.time() == time.min:
            return cell.date().isoformat()
        case date() | time():
            return cell.isoformat()
        case bytes():
            return cell.decode()
    raise ValueError(f"it holds a {type(cell).__name__}, not one piece of text")


def shortest_float(narrow: object) -> float | None:
    """A NumPy float of 16 or 32 bits as it was typed. Widened, its 0.1 is 0.10000000149011612."""
    return None if narrow != narrow else float(str(narrow))


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
