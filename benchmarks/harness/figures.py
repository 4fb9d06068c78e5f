"""One measured value, and the target that it is held to."""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True, slots=True)
class Figure:
    """With no bound, it is only reported. A unit of ``%`` takes a share from 0 to 1."""

    measure: str
    value: float
    unit: str = ""
    _: KW_ONLY
    at_least: float | None = None
    at_most: float | None = None
    above: float | None = None
    #: GraphRAG's figure for the same measure.
    peer: float | None = None
    note: str = ""

    @property
    def verdict(self) -> str:
        held = [
            *([self.value >= self.at_least] if self.at_least is not None else []),
            *([self.value <= self.at_most] if self.at_most is not None else []),
            *([self.value > self.above] if self.above is not None else []),
        ]
        return "" if not held else "pass" if all(held) else "miss"

    @property
    def less_is_better(self) -> bool:
        return self.at_most is not None or self.unit in ("s", "ms", "MB")

    @property
    def peer_wins(self) -> bool:
        """By enough to show in the printed figures."""
        if self.peer is None or self.text(self.peer) == self.text(self.value):
            return False
        return (self.peer < self.value) == self.less_is_better

    @property
    def target(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most), (">", self.above))
        return ", ".join(f"{sign} {self.text(n)}" for sign, n in bounds if n is not None)

    def text(self, number: float | None) -> str:
        """A number in this figure's unit, to three significant digits or the nearest whole."""
        if number is None:
            return ""
        if self.unit == "%":
            return f"{100 * number:.3g}%"
        digits = f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
        return f"{digits}×" if self.unit == "×" else f"{digits} {self.unit}".strip()
