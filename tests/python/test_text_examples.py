"""`generate` and `transcribe`: on tiny models, and with --full on those of scripts/export_text."""

import re
import subprocess

import numpy as np
import pytest

import tiny_decoders
from benchmarks import decoders
from benchmarks.engines import onnxruntime_session
from wav_files import wav

SENTENCE = "Please open the window and turn off the light."


def text_of(process):
    """What lies between the settings and the times."""
    return "\n\n".join(process.stdout.split("\n\n")[2:-2])


def joined(ids):
    return ",".join(map(str, ids))


@pytest.mark.parametrize("length", [3, 70])
def test_generate_gives_onnxruntimes_tokens(native, target, tmp_path, length):
    decoder = tiny_decoders.Decoder(tmp_path / "model.onnx")
    (tmp_path / "vocabulary.txt").write_text("word\n" * tiny_decoders.WORDS)
    prompt = np.random.default_rng(0).integers(tiny_decoders.WORDS, size=length).tolist()
    flags = f"--model={decoder.path}", f"--tokens={joined(prompt)}", f"--target={target}"
    process = native("generate", *flags, "--limit=12", "--ids")
    assert text_of(process) == joined(decoder.greedy(prompt, 12))
    assert "cut at --limit=12" in process.stdout


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["caf%C3", "%A9%20%F0%9F", "%99", "#<|pad|>", "%82%23%25"], "café 🙂#%"),
        (["%C3", "a%80", "%ED%A0%80", "%1B[2J", "%E2%82"], "�a�����[2J�"),
    ],
)
def test_generate_prints_whole_characters_until_the_end(native, tmp_path, lines, text):
    model = tiny_decoders.reciter(tmp_path, ["#start", *lines, "#end", "more"])
    process = native("generate", f"--model={model}", "--tokens=0")
    assert text_of(process) == text
    assert "cut at" not in process.stdout


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ([], 2, "give --tokens"),
        (["--tokens=0,hello"], 1, "'hello' is not an id from 0 to 1"),
        (["--tokens=2"], 1, "'2' is not an id"),
        (["--tokens=,"], 1, "has no id"),
        (["--tokens=0", "--vocabulary=none.txt"], 1, "none.txt: cannot open"),
    ],
)
def test_generate_names_what_is_wrong(native, tmp_path, flags, status, message):
    model = tiny_decoders.reciter(tmp_path, ["a", "#end"])
    assert message in native("generate", f"--model={model}", *flags, status=status).stderr


@pytest.fixture
def hear(native, tmp_path):
    """Has the tiny Whisper listen to stretches of (seconds, level)."""

    def run(stretches, *flags, status=0):
        sound = np.concatenate([np.full(int(16000 * time), level) for time, level in stretches])
        (tmp_path / "a.wav").write_bytes(wav(sound))
        files = f"--model={tiny_decoders.whisper(tmp_path)}", f"--audio={tmp_path}/a.wav"
        return native("transcribe", *files, *flags, status=status)

    return run


def test_transcribe_cuts_in_pauses_and_skips_silence(hear, target):
    """A cut at 30 s would put the first loud stretch in two pieces."""
    stretches = [(24, 0.1), (0.5, 0), (10, 0.9), (60, 0), (1, 0.1)]
    assert text_of(hear(stretches, f"--target={target}")) == "soft\nloud\nsoft"
    assert "2.0 s of silence" in hear([(2, 0)]).stdout


def test_transcribe_takes_a_language(hear):
    assert text_of(hear([(1, 0.1)], "--language=de")) == "Ton"
    for code in ("xx", "translate"):
        assert f"no language '{code}'" in hear([(1, 0.1)], f"--language={code}", status=1).stderr


@pytest.fixture
def smol(root):
    return root / "build/text/SmolLM2-135M-Instruct"


@pytest.mark.full
def test_smollm2_in_f32_gives_onnxruntimes_tokens(native, root, smol):
    command = [root / "scripts/export_text", "--prompt", "Write a story about a lighthouse."]
    prompt = subprocess.check_output(command, text=True).strip()
    peer = decoders.in_onnxruntime(onnxruntime_session(smol / "model.onnx", 1))
    ids = [peer(list(map(int, prompt.split(",")))).argmax()]
    while len(ids) < 48:
        ids.append(peer(ids[-1:]).argmax())
    flags = f"--model={smol}/model.onnx", f"--tokens={prompt}", "--limit=48", "--ids"
    assert text_of(native("generate", *flags)) == joined(ids)


@pytest.mark.full
def test_smollm2_in_4_bits_is_as_close_to_f32_as_onnxruntime(context, smol):
    ids = decoders.token_ids(smol / "model.onnx", 48)
    exact, theirs = (
        decoders.in_onnxruntime(onnxruntime_session(smol / name, 1))
        for name in ("model.onnx", "model_q4.onnx")
    )
    ours = decoders.Stateful(context, smol / "model_q4.onnx", len(ids))
    steps = [ids[:16], *([token] for token in ids[16:])]
    wanted, other, own = (list(map(decoder, steps)) for decoder in (exact, theirs, ours))
    assert decoders.distance(own, wanted) <= 1.02 * decoders.distance(other, wanted)


@pytest.mark.full
def test_generate_answers_a_question(native, root):
    command = [root / "scripts/export_text", "--prompt", "What is the capital of France?"]
    process = native("generate", f"--tokens={subprocess.check_output(command, text=True)}")
    assert "Paris" in text_of(process)


@pytest.mark.full
def test_transcribe_writes_down_a_spoken_sentence(native, target, tmp_path):
    speech = subprocess.check_output(
        ["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", SENTENCE]
    )
    (tmp_path / "a.wav").write_bytes(speech)
    process = native("transcribe", f"--audio={tmp_path}/a.wav", f"--target={target}")
    assert re.findall(r"\w+", text_of(process).lower()) == re.findall(r"\w+", SENTENCE.lower())
