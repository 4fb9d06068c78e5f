"""A model runs as its files say, or is refused by name."""

import numpy as np
import pytest

import community_memory as cm
from community_memory.search.meaning import choice, models
from community_memory.search.meaning.codes import unit
from community_memory.search.meaning.local.encoder import LocalEncoder
from tests.support.onnx_models import POSITIONS, WORDS, table, write_model

POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
E5 = {PROMPTS: {"prompts": {"query": "query: ", "document": "", "passage": "passage: "}}}
DENSE = {"modules.json": [{"type": "sentence_transformers.models.Dense"}]}


def tokens(text):
    ids = [WORDS.index(word) for word in text.split()]
    return table()[ids] + POSITIONS[: len(ids)]


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({}, np.mean),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}, np.mean),
        ({"pooling_mode": "mean_sqrt_len_tokens"}, np.mean),
        ({"pooling_mode": "cls"}, lambda rows, axis: rows[0]),
        ({"pooling_mode_cls_token": True}, lambda rows, axis: rows[0]),
        ({"pooling_mode": ["lasttoken"]}, lambda rows, axis: rows[-1]),
        ({"pooling_mode_lasttoken": True}, lambda rows, axis: rows[-1]),
    ],
)
def test_tokens_are_pooled_as_the_model_says(tmp_path, config, pool):
    texts = ["red green", "blue red green"]  # The first is padded.
    [vectors] = LocalEncoder(write_model(tmp_path, {POOLING: config})).encode(texts, 0)
    expected = np.stack([pool(tokens(text), axis=0) for text in texts])
    assert np.allclose(unit(vectors), unit(expected), atol=1e-6)


def test_a_graphs_own_sentence_embedding_is_used(tmp_path):
    [vectors] = LocalEncoder(write_model(tmp_path, DENSE, pooled=True)).encode(["red blue"], 0)
    assert np.allclose(vectors[0], tokens("red blue").max(axis=0))


@pytest.mark.parametrize(
    ("model", "named"),
    [
        ({"configs": {POOLING: {"pooling_mode": "max"}}}, "pooling is max"),
        ({"configs": {POOLING: {"pooling_mode_weightedmean_tokens": True}}}, "weightedmean"),
        ({"configs": {POOLING: {"pooling_mode": ["cls", "mean"]}}}, r"cls\+mean"),
        ({"configs": {POOLING: {"include_prompt": False}, **E5}}, "include_prompt"),
        ({"configs": DENSE}, "Dense"),
        ({"inputs": ["past_key_values.0.key"]}, "past_key_values"),
    ],
)
def test_what_cannot_be_run_is_named(tmp_path, monkeypatch, model, named):
    monkeypatch.setenv(choice.MODEL, str(write_model(tmp_path, **model)))
    with pytest.raises(cm.Unavailable, match=named):
        models.load_model()


def test_missing_weights_are_named(tmp_path):
    (write_model(tmp_path, data="model.onnx_data") / "onnx/model.onnx_data").unlink()
    with pytest.raises(cm.Unavailable, match=r"lacks model\.onnx_data"):
        LocalEncoder(tmp_path)


def test_models_that_give_other_vectors_have_other_identities(tmp_path):
    def identity(name, **model):
        return LocalEncoder(write_model(tmp_path / name, data="model.onnx_data", **model)).identity

    plain = identity("plain")
    assert identity("moved", configs={POOLING: {"pooling_mode": "mean"}}) == plain
    others = {
        identity("retrained", seed=2),
        identity("cls", configs={POOLING: {"pooling_mode": "cls"}}),
        identity("prompted", configs=E5),
    }
    assert len(others - {plain}) == 3


def test_questions_and_stored_texts_get_their_own_prompts(team, tmp_path, monkeypatch):
    monkeypatch.setenv(choice.MODEL, str(write_model(tmp_path, E5)))
    models.load_model()
    given, encode = [], LocalEncoder.encode
    monkeypatch.setattr(
        LocalEncoder, "encode", lambda *arguments: given.extend(arguments[1]) or encode(*arguments)
    )
    cm.remember(team, [cm.Statement(note="red green")])
    cm.recall(team, "blue")
    assert {"passage: red green", "query: blue"} <= set(given)
    assert not {"query: red green", "passage: blue"} & set(given)
