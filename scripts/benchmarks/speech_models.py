"""Published voices, and a sentence for each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from benchmarks.library import Array
from benchmarks.text_models import from_hub

# The phonemes of "The quick brown fox jumps over the lazy dog.", as each model numbers them.
PIPER_PHONEMES = """
    41 59 3 23 35 120 74 23 3 15 88 120 14 100 26 3 19 120 51 122 23 31 3 17 108 120 102 25 28 31 3
    121 27 100 34 60 3 41 59 3 24 120 18 74 38 21 3 17 120 54 66 10"""
KOKORO_PHONEMES = """
    81 83 16 53 65 156 102 53 16 44 123 156 43 135 56 16 48 156 69 158 53 61 16 46 147 156 138 55 58
    61 16 157 57 135 64 85 16 81 83 16 54 156 47 102 68 51 16 46 156 76 92 4"""
PIPER_START, PIPER_END, PAUSE = 1, 2, 0

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
# The durations of the phonemes, and the magnitudes and phases of a spectrum, with their shapes.
KOKORO_STEPS: dict[str, list[int | str]] = {
    "/encoder/Clip_output_0": [1, "phonemes"],
    "/decoder/decoder/generator/Sqrt_output_0": [1, 11, "frames"],
    "/decoder/decoder/generator/Where_1_output_0": [1, 11, "frames"],
}


def piper_inputs(noise: float = 0) -> list[Array]:
    spoken = [PIPER_START, *map(int, PIPER_PHONEMES.split())]
    ids = [*(each for phoneme in spoken for each in (phoneme, PAUSE)), PIPER_END]
    return [np.array([ids]), np.array([len(ids)]), np.array([noise, 1, noise], np.float32)]


def kokoro_inputs() -> list[Array]:
    """The style is no real voice, so the work is that of speech but the sound is not."""
    ids = [PAUSE, *map(int, KOKORO_PHONEMES.split()), PAUSE]
    style = np.random.default_rng(0).normal(0, 0.1, (1, 256)).astype(np.float32)
    return [np.array([ids]), style, np.ones(1, np.float32)]


@dataclass(frozen=True)
class Voice:
    title: str
    repository: str
    file: str
    sample_rate: int

    def path(self, cache: Path) -> Path:
        name = self.title.lower().replace(" ", "_")
        return from_hub(cache / "text" / f"{name}.onnx", self.repository, self.file)

    def inputs(self) -> list[Array]:
        return kokoro_inputs() if self.repository == KOKORO else piper_inputs()


PIPER = Voice(
    "Piper", "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", 22050
)
KOKORO_F32 = Voice("Kokoro", KOKORO, "onnx/model.onnx", 24000)
KOKORO_INT8 = Voice("Kokoro int8", KOKORO, "onnx/model_quantized.onnx", 24000)
VOICES = (PIPER, KOKORO_F32, KOKORO_INT8)


def kokoro_in_steps(path: Path, are_given: bool) -> bytes:
    """The model with KOKORO_STEPS as further outputs, and perhaps as inputs that replace them.

    Kokoro rounds its durations, and reads phases that rounding errors flip between pi and -pi. So
    two right engines give the same samples only when both are given those."""
    model = onnx.load(path)
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, KOKORO_STEPS))
    if are_given:
        for node in model.graph.node:
            node.input[:] = [f"given{x}" if x in KOKORO_STEPS else x for x in node.input]
        model.graph.input.extend(
            onnx.helper.make_tensor_value_info(f"given{name}", onnx.TensorProto.FLOAT, shape)
            for name, shape in KOKORO_STEPS.items()
        )
    return bytes(model.SerializeToString())
