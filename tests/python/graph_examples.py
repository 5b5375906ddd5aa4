"""Running a graph example on the seeded input and weights of its twin."""

import re
import shutil

import numpy as np
from PIL import Image

from run_tests import POCL
from twins.seeded import sample, weight


def top_five(output):
    return re.findall(r"^-?\d+\.\d{4} - \[id = (\d+)\], (.*)$", output, re.MULTILINE)


def detections(output):
    """Rows of score, class, left, top, right and bottom."""
    pattern = r"^(\d\.\d{4}) - \[id = (\d+)\] at \[(\d+),(\d+),(\d+),(\d+)\]"
    return np.array(re.findall(pattern, output, re.MULTILINE), float)


def check_failure(process, *parts):
    assert process.stdout.endswith("\nTest FAILED\n")
    assert all(str(part) in process.stderr for part in parts), process.stderr


class Seeded:
    def __init__(self, name, reference, folder):
        self.name, self.reference, self.folder = name, reference, folder
        for tensor, (shape, gain) in reference.weights.items():
            np.save(folder / f"{tensor}.npy", weight(tensor, shape, gain))
        values = sample(reference.input_shape)
        self.input = folder / ("given.png" if values.ndim == 3 else "given.npy")
        if values.ndim == 3:
            Image.fromarray(values.squeeze()).save(self.input, compress_level=0)
        else:
            np.save(self.input, values)

    def run(self, build, *flags, status=0):
        """Returns the text, and the outputs that the twin has too."""
        dump = self.folder / "dump"
        shutil.rmtree(dump, ignore_errors=True)
        flags += f"--data={self.folder}", f"--image={self.input}", f"--dump={dump}"
        process = build(
            f"graph_{self.name}", "--no-enable-cl-cache", *flags, status=status, env=POCL
        )
        names = self.reference.outputs if status == 0 else ()
        return process.stdout, {name: np.load(dump / f"{name}.npy") for name in names}
