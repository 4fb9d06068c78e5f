"""A model small enough to work out by hand: a token's vector is its own row plus its position's."""

import json

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from tokenizers.pre_tokenizers import Whitespace

WORDS = ("[UNK]", "red", "green", "blue", "query", "passage", ":")
POSITIONS = np.random.default_rng(0).normal(size=(256, 8)).astype(np.float32)

_FLOAT, _INT64 = 1, 7


def table(seed=1):
    return np.random.default_rng(seed).normal(size=(len(WORDS), 8)).astype(np.float32)


def write_model(folder, configs=None, *, seed=1, data=None, inputs=(), pooled=False):
    """``data`` names a file for the words' rows. ``pooled`` adds the maximum as an output."""
    (folder / "onnx").mkdir(parents=True)
    tokenizer = Tokenizer(WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    for name, config in (configs or {}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(config))
    if data:
        (folder / "onnx" / data).write_bytes(table(seed).tobytes())
    graph = [
        (2, "tiny"),
        (5, _tensor("words", table(seed), data)),
        (5, _tensor("positions", POSITIONS)),
        *((11, _value(name, _INT64, "bt")) for name in ("input_ids", "position_ids", *inputs)),
        (1, _node("Gather", ["words", "input_ids"], "a")),
        (1, _node("Gather", ["positions", "position_ids"], "b")),
        (1, _node("Add", ["a", "b"], "last_hidden_state")),
        (12, _value("last_hidden_state", _FLOAT, "btd")),
    ]
    if pooled:
        axes, keepdims = [(1, "axes"), (8, 1), (20, 7)], [(1, "keepdims"), (3, 0), (20, 2)]
        node = _node("ReduceMax", ["last_hidden_state"], "sentence_embedding")
        graph += [(1, [*node, (5, axes), (5, keepdims)])]
        graph += [(12, _value("sentence_embedding", _FLOAT, "bd"))]
    (folder / "onnx/model.onnx").write_bytes(_protobuf([(1, 8), (7, graph), (8, [(2, 13)])]))
    return folder


# The numbers are those of the fields in onnx.proto.
def _tensor(name, array, file=None):
    content = [(13, [(1, "location"), (2, file)]), (14, 1)] if file else [(9, array.tobytes())]
    return [*((1, size) for size in array.shape), (2, _FLOAT), (8, name), *content]


def _value(name, kind, axes):
    return [(1, name), (2, [(1, [(1, kind), (2, [(1, [(2, axis)]) for axis in axes])])])]


def _node(operator, inputs, output):
    return [*((1, name) for name in inputs), (2, output), (4, operator)]


def _protobuf(fields):
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            data = _protobuf(value) if isinstance(value, list) else value
            data = data.encode() if isinstance(data, str) else data
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
    return encoded


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
