"""The small models and images of tests/data/cases, each with a peer's answer.

A tolerance is relative to the largest value for floats, and in whole steps for integers.
"""

import csv

import numpy as np
import pytest

from manual import ROOT
from run_tests import POCL

FOLDER = ROOT / "tests/data/cases"
with (FOLDER / "cases.tsv").open() as table:
    CASES = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize(
    ("build", "device"), [("native", "NEON"), ("native", "CL"), ("aarch64", "NEON")]
)
def test_case(request, case, build, device, tmp_path):
    folder, words = FOLDER / case["name"], case["arguments"].split()
    is_image = words[0] == "convert"
    words += [tmp_path / "0.npy"] if is_image else [f"--output={tmp_path}", f"--target={device}"]
    status = int(case["tolerance"] == "refused")
    request.getfixturevalue(build)("arm-compute", *words, status=status, env=POCL, cwd=folder)

    answers = sorted(folder.glob("want*.npy"))
    assert bool(answers) != bool(status)
    for index, answer in enumerate(answers):
        ours, expected = np.load(tmp_path / f"{index}.npy"), np.load(answer)
        assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
        wide = expected.astype(np.float64)
        unit = np.abs(wide[np.isfinite(wide)]).max(initial=0) if ours.dtype.kind == "f" else 1
        np.testing.assert_allclose(ours, wide, rtol=0, atol=float(case["tolerance"]) * unit)
