"""Runs ONNX's node tests: `onnx_suite.py cpu|opencl [PART OF A NAME...]`.

Each gets a line: its name, a verdict and the reason. The name comes out first, to show a crash.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from benchmarks.library import Context, Graph, LibraryError

SUITE = Path(onnx.__file__).parent / "backend/test/data/node"


def load(folder, kind):
    count = len(list(folder.glob(f"{kind}_*.pb")))
    return [
        numpy_helper.to_array(onnx.load_tensor(folder / f"{kind}_{i}.pb")) for i in range(count)
    ]


def check(context, case):
    graph = Graph(context, case / "model.onnx")
    for data in case.glob("test_data_set_*"):
        for ours, expected in zip(graph(*load(data, "input")), load(data, "output"), strict=True):
            if expected.dtype.kind == "f":
                np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=1e-7, strict=True)
            else:
                np.testing.assert_array_equal(ours, expected, strict=True)


def main(target, *parts):
    context = Context(2, target)
    for case in sorted(SUITE.iterdir()):
        if parts and not any(part in case.name for part in parts):
            continue
        print(case.name, end=" ", flush=True)
        try:
            check(context, case)
            print("matches")
        except LibraryError as error:
            print("refused" if error.is_unsupported else "failed", error)
        except AssertionError as error:
            print("differs", *str(error).split())


if __name__ == "__main__":
    main(*sys.argv[1:])
