"""The tool's --state, --capacity and --steps."""

import json

import numpy as np
import pytest

from onnx_models import Model, assert_close
from tiny_decoders import WIDTH, Decoder, save

STYLES = {
    "optimum": {
        "past": "past_key_values.{}.key",
        "present": "present.{}.key",
        "shape": ("batch", 1, "past", WIDTH),
    },
    "five axes": {
        "past": "past_{}",
        "present": "present_{}",
        "shape": (1, "batch", 1, "past", WIDTH),
        "integers": np.int32,
    },
    "length first": {
        "past": "past_key_values.{}",
        "present": "present_key_values.{}",
        "shape": ("past", "batch", 1, WIDTH),
        "positions": "cache_position",
    },
    "length before heads": {"shape": ("batch", "past", 1, WIDTH)},
    "more than 64 inputs": {"layers": 70},
}


@pytest.fixture
def ids(tmp_path):
    np.save(tmp_path / "ids.npy", [3, 14, 15])
    return f"--input={tmp_path}/ids.npy"


@pytest.fixture
def decoder(tmp_path):
    return Decoder(tmp_path / "decoder.onnx")


@pytest.mark.parametrize("style", STYLES)
def test_steps_give_what_one_run_of_all_the_tokens_does(tool, ids, tmp_path, style):
    decoder = Decoder(tmp_path / "decoder.onnx", **STYLES[style])
    tool("run", decoder.path, "--state=auto", ids, "--runs=4", f"--output={tmp_path}/out")
    logits, *caches = decoder.outputs([3, 14, 15] * 4)
    results = [np.load(tmp_path / f"out/{index}.npy") for index in range(1 + len(caches))]
    assert_close(results, [logits[:, -3:], *caches])


@pytest.mark.parametrize(
    ("flags", "new", "total"),
    [(["--steps=9"], 1, 9), (["--runs=3", "--shape=input_ids=1,5"], 5, 5)],
)
def test_bench_carries_state_over_only_for_steps(tool, decoder, flags, new, total):
    result = json.loads(tool("bench", decoder.path, "--state=auto", *flags, "--json").stdout)
    assert [each["shape"][-2] for each in result["outputs"]] == [new, total, total]
    if "--steps=9" in flags:
        assert result["steps"] == result["runs"] == len(result["step_ms"]) == 9
        assert min(result["step_ms"]) == result["min_ms"]


def test_steps_as_text(tool, decoder, ids):
    output = tool("bench", decoder.path, "--state=auto", "--steps=5", "--capacity=5", ids).stdout
    assert output.startswith("steps 5, first ")


def test_a_named_pair_starts_from_zeros_or_from_its_file(tool, tmp_path):
    m = Model()
    total = m.Add(m.input(m.noise(2)), m.input(m.noise(2)))
    path = save(m, tmp_path / "sum.onnx", ["state", "x"], {"next": total})
    np.save(tmp_path / "x.npy", np.float32([1, 2]))
    flags = "--state=state=next", f"--input={tmp_path}/x.npy", "--runs=3", f"--output={tmp_path}"
    for first, expected in (([], [3, 6]), ([f"--input=state={tmp_path}/x.npy"], [4, 8])):
        tool("run", path, *flags, *first)
        assert np.load(tmp_path / "0.npy").tolist() == expected
    assert "is for decoders" in tool("bench", path, "--state=auto", status=1).stderr


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--state=auto --steps=5 --capacity=4", 1, "capacity"),
        ("--state=auto --shape=input_ids=2,1", 1, "one row of tokens, and not [2,1]"),
        ("--state=auto --input=attention_mask=a.npy", 1, "fills the input 'attention_mask'"),
        ("--state=past.0=future", 1, "no such output"),
        ("--state=future=present.0", 1, "no such input"),
        ("--state=on", 2, "neither auto nor INPUT=OUTPUT"),
        ("--steps=3", 2, "--steps needs --state"),
        ("--state=auto --steps=3 --runs=3", 2, "does not go with --runs"),
        ("--capacity=3", 2, "needs --state=auto"),
        ("--state=auto --type=QASYMM8", 2, "calibrates"),
    ],
)
def test_errors(tool, decoder, flags, status, message):
    assert message in tool("bench", decoder.path, *flags.split(), status=status).stderr


def test_a_past_without_a_present_is_named(tool, tmp_path):
    decoder = Decoder(tmp_path / "decoder.onnx", present="next.{}")
    assert "'past.0' has no output" in tool("bench", decoder.path, "--state=auto", status=1).stderr
