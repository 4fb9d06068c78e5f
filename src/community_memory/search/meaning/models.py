"""Load the deployment's model once in each process, and give its vectors on one scale."""

import hashlib
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from community_memory.errors import Unavailable
from community_memory.search.meaning.calibration import PAIRS, TRANSLATIONS
from community_memory.search.meaning.choice import (
    DEFAULT,
    MODEL,
    AtEndpoint,
    Choice,
    InFolder,
    OnHub,
    chosen_model,
)

Vectors = NDArray[np.float32]

#: After a failure, recalls leave the model alone for this long instead of each waiting for it.
REST_SECONDS = 5.0
_WORDS_KEPT = 2_000


class Downloading(Unavailable):
    """The default model is on its way to this machine for the first time."""


class Encoder(Protocol):
    #: Differs between any two models.
    identity: str

    def encode(self, texts: Sequence[str], *, urgent: bool) -> Vectors: ...

    def pieces(self, word: str) -> int | None:
        """How many tokens the word is, if that can be known. One that can't be read is many."""


class Model:
    def __init__(self, encoder: Encoder, slot: "_Slot", *, urgent: bool) -> None:
        self._encoder, self._slot = encoder, slot
        self._words: dict[str, Vectors] = {}
        probes = [text for pair in PAIRS for text in pair]
        raw = unit(encoder.encode(probes, urgent=urgent))
        self._mean = raw.mean(axis=0)
        translated = encoder.encode([text for pair in TRANSLATIONS for text in pair], urgent=urgent)
        #: The cosine of two texts that mean nearly the same. That of unrelated texts is about 0.
        self.alike = max(self._mean_cosine(raw), 0.1)
        self._is_multilingual = self._mean_cosine(unit(translated)) > self.alike / 2
        self.dimensions = raw.shape[1]
        scale = hashlib.sha256("\n".join(probes).encode()).hexdigest()[:8]
        #: Vectors can be compared only if this is equal.
        self.identity = f"{encoder.identity}-{self.dimensions}-{scale}"

    def knows_word(self, word: str) -> bool:
        """Whether it is whole in the model's vocabulary, and so unlikely to be a typo."""
        return self._encoder.pieces(word) == 1

    def can_read(self, word: str) -> bool:
        """A model spells out a word that it never met, and finds all such words alike."""
        if self._is_multilingual and not word.isascii():
            return True
        most = (len(word) + 2) // 3 if word.isascii() else len(word) // 3
        return (self._encoder.pieces(word) or 1) <= max(most, 1 + word.isascii())

    def embed(self, texts: Sequence[str], *, urgent: bool = False) -> Vectors:
        """A unit vector for each text. ``urgent`` is for a caller that someone is waiting for."""
        if not texts:
            return np.empty((0, self.dimensions), np.float32)
        with self._slot.noting_failure():
            return unit(unit(self._encoder.encode(texts, urgent=urgent)) - self._mean)

    def embed_question(self, texts: Sequence[str]) -> Vectors:
        """For a recall. It keeps the words of the model's vocabulary, which are nobody's secret."""
        found = {text: kept for text in texts if (kept := self._words.get(text)) is not None}
        new = [text for text in dict.fromkeys(texts) if text not in found]
        for text, vector in zip(new, self.embed(new, urgent=True), strict=True):
            found[text] = vector
            if len(self._words) < _WORDS_KEPT and text.isalpha() and self.knows_word(text):
                self._words[text] = vector.copy()
        return np.stack([found[text] for text in texts])

    def _mean_cosine(self, pairs: Vectors) -> float:
        centred = unit(pairs - self._mean)
        return float((centred[::2] * centred[1::2]).sum(axis=1).mean())


def load_model(*, wait: bool = True) -> Model | None:
    """The deployment's model, or None if it has none. ``Unavailable`` says why it can't be used.

    Without ``wait``, a model that must first be downloaded is fetched in the background.
    """
    choice = chosen_model()
    return None if choice is None else _slots.setdefault(choice, _Slot(choice)).load(wait)


class _Slot:
    """One chosen model's state in this process."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice
        self._model: Model | None = None
        self._failure: str | None = None
        self._failed_at = 0.0
        self._loading = threading.Lock()
        self._downloading = threading.Lock()

    def load(self, wait: bool) -> Model:
        if self._failure and not wait and time.monotonic() < self._failed_at + REST_SECONDS:
            raise Unavailable(self._failure)
        if self._model is None:
            if isinstance(self._choice, OnHub):
                self._fetch(self._choice, wait)
            with self._loading, self.noting_failure():
                self._model = self._model or Model(self._encoder(), self, urgent=not wait)
        return self._model

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The libraries raise plain exceptions of many kinds.
            self._failure = f"The embedding model can't be used. {_cause(error)}"
            self._failed_at = time.monotonic()
            raise Unavailable(self._failure) from error

    def _fetch(self, model: OnHub, wait: bool) -> None:
        with self.noting_failure():
            from community_memory.search.meaning import local

            if local.downloaded(model):
                return
        if wait:
            with self._downloading, self.noting_failure():
                local.download(model)
            return
        if not self._downloading.locked():
            threading.Thread(target=self._fetch_quietly, args=[model], daemon=True).start()
        if self._failure is None and model == DEFAULT:
            raise Downloading("The embedding model is being downloaded.")
        raise Unavailable(self._failure or "The embedding model isn't on this machine yet.")

    def _fetch_quietly(self, model: OnHub) -> None:
        with suppress(Unavailable):
            self._fetch(model, wait=True)

    def _encoder(self) -> Encoder:
        if isinstance(self._choice, AtEndpoint):
            from community_memory.search.meaning.endpoint import EndpointEncoder

            return EndpointEncoder(self._choice)
        from community_memory.search.meaning import local

        if isinstance(self._choice, InFolder):
            return local.LocalEncoder(self._choice.path)
        folder = local.downloaded(self._choice)
        assert folder is not None
        return local.LocalEncoder(folder, self._choice.weights)


_slots: dict[Choice, _Slot] = {}


def _cause(error: Exception) -> str:
    """Anyone who may recall reads this, so it names no path or address."""
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, ImportError):
        return "Run: pip install onnxruntime 'tokenizers<1' huggingface-hub"
    return (
        f"It couldn't be fetched or run ({type(error).__name__}). {MODEL} must be a folder, or an "
        "OWNER/NAME on the hub, that has onnx/model.onnx and tokenizer.json. Or set it to none."
    )


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-12)), dtype=np.float32)
