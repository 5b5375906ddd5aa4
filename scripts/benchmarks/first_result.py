"""Opens a model and runs it once, and prints the milliseconds and the growth of peak memory.

first_result.py ours|onnxruntime MODEL THREADS OUTPUT.npy SIZE...
"""

import importlib
import re
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks import engines


def mebibytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+) kB", status)[0]) / 1024


def main(engine: str, model: str, threads: str, output: str, *shape: str) -> None:
    if engine == "onnxruntime":
        importlib.import_module(engine)
    image = np.random.default_rng(0).random([int(size) for size in shape], np.float32)
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from the present size
    before, start = mebibytes("VmRSS"), time.perf_counter()
    runner = getattr(engines, engine)(Path(model), int(threads), image)
    runner.run()
    result = runner.result()
    print((time.perf_counter() - start) * 1e3, mebibytes("VmHWM") - before)
    np.save(output, result)


if __name__ == "__main__":
    main(*sys.argv[1:])
