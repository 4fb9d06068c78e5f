"""A sentence model that runs in this process, through ONNX Runtime."""

import atexit
import hashlib
import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from community_memory.errors import Unavailable
from community_memory.search.meaning.choice import OnHub

_MAX_TOKENS = 256
# Bounds a batch's memory. Texts of like length go together, so that little of it is padding.
_TOKENS_PER_BATCH = 1_024
_EXIT_SECONDS = 5.0
_UNKNOWN = frozenset(("[UNK]", "<unk>"))
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_WEIGHTS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")


class LocalEncoder:
    def __init__(self, folder: Path, weights: str | None = None) -> None:
        found = [name for name in ([weights] if weights else _WEIGHTS) if (folder / name).is_file()]
        if not found or not (folder / _TOKENIZER).is_file():
            raise Unavailable(
                f"Its folder must hold {_TOKENIZER}, and {_WEIGHTS[0]} or {_WEIGHTS[1]}."
            )
        # By content, so that replacing the files rebuilds the index and moving them doesn't.
        with (folder / found[0]).open("rb") as file:
            self.identity = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # Requests already run side by side, and the indexer must leave them a core.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        with _in_the_runtime():
            self._session = onnxruntime.InferenceSession(
                folder / found[0], options, providers=["CPUExecutionProvider"]
            )
        self._inputs = [each.name for each in self._session.get_inputs()]
        pooling = folder / _POOLING
        self._first_token = pooling.is_file() and bool(
            json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        )

    def encode(self, texts: Sequence[str], *, urgent: bool) -> NDArray[np.float32]:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda place: -len(tokens[place]))
        batches = []
        start = 0
        while start < len(order):
            longest = len(tokens[order[start]])
            places = order[start : start + _TOKENS_PER_BATCH // longest]
            batch = [tokens[place] for place in places if 2 * len(tokens[place]) > longest]
            batches.append(self._run(batch))
            start += len(batch)
        return np.concatenate(batches)[np.argsort(order)]

    def pieces(self, word: str) -> int | None:
        tokens = self._tokenizer.encode(word, add_special_tokens=False).tokens
        # Some tokenizers give the start of a word a token of its own.
        return _MAX_TOKENS if _UNKNOWN.intersection(tokens) else len(tokens) - tokens.count("▁")

    def _run(self, batch: list[list[int]]) -> NDArray[np.float32]:
        ids = np.zeros((len(batch), len(batch[0])), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        with _in_the_runtime():
            output: NDArray[np.float32] = self._session.run(
                None, {name: given[name] for name in self._inputs}
            )[0]
        if output.ndim == 2:
            return output
        if self._first_token:
            return output[:, 0]
        total: NDArray[np.float32] = (output * mask[:, :, None].astype(np.float32)).sum(axis=1)
        return total


_calls: set[threading.Event] = set()
_exiting = threading.Event()


@contextmanager
def _in_the_runtime() -> Iterator[None]:
    """Python ends a background thread at exit, and that aborts the process if it is in C++ code."""
    _calls.add(done := threading.Event())
    try:
        if _exiting.is_set():
            raise Unavailable("The process is stopping.")
        yield
    finally:
        _calls.discard(done)
        done.set()


@atexit.register
def _leave_the_runtime() -> None:
    _exiting.set()
    for done in _calls.copy():
        done.wait(_EXIT_SECONDS)


def downloaded(model: OnHub) -> Path | None:
    """The model's folder in the hub's cache, if it is whole. This uses no network."""
    from huggingface_hub import try_to_load_from_cache

    weights, tokenizer = (
        try_to_load_from_cache(model.name, name, revision=model.revision)
        for name in (model.weights, _TOKENIZER)
    )
    whole = isinstance(weights, str) and isinstance(tokenizer, str)
    return Path(str(tokenizer)).parent if whole else None


def download(model: OnHub) -> Path:
    from huggingface_hub import file_exists, hf_hub_download

    hf_hub_download(model.name, model.weights, revision=model.revision)
    # Only some models say how they pool, and the rest take the mean.
    with suppress(OSError):
        if file_exists(model.name, _POOLING, revision=model.revision):
            hf_hub_download(model.name, _POOLING, revision=model.revision)
    # Last, as having it means that the download is whole.
    return Path(hf_hub_download(model.name, _TOKENIZER, revision=model.revision)).parent
