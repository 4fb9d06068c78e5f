"""A vector's two stored forms: a byte for each dimension, and a bit for each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from community_memory.search.meaning.encoder import Vectors


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-12)), dtype=np.float32)


def to_bytes(vectors: Vectors) -> NDArray[np.int8]:
    """Each is scaled to use the whole range. Its length is known to be 1, so needn't be stored."""
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-12)
    scaled: NDArray[np.int8] = np.rint(vectors / largest * 127).astype(np.int8)
    return scaled


def from_bytes(stored: Sequence[bytes], dimensions: int) -> Vectors:
    joined = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), dimensions)
    return unit(joined.astype(np.float32))


def to_signs(vectors: Vectors) -> NDArray[np.uint64]:
    """The more bits two vectors share, the more alike they are."""
    bits = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(bits, axis=1).view(np.uint64)
