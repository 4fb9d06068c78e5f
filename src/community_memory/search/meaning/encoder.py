"""What a local model and an endpoint have in common."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    #: Differs between any two that give different vectors.
    identity: str
    #: What the model expects before a query, and before a passage.
    prompts: tuple[str, str]

    def encode(self, texts: Sequence[str], seconds: float) -> Iterator[Vectors]:
        """A row for each text, in order, a batch at a time. ``seconds`` limits each request."""

    def pieces(self, word: str) -> int | None:
        """How many tokens the word is, if that can be known. One that can't be read is many."""
