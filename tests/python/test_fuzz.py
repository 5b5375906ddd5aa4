"""The fuzz targets on their seeds, under the sanitizers."""

import re

from conftest import Build
from fuzz_seeds import write_seeds


def test_most_seeds_are_accepted_and_none_upsets_a_sanitizer(tmp_path):
    write_seeds(tmp_path)
    variables = {"AC_FUZZ_CORPUS": str(tmp_path)}
    report = Build("sanitize")("ac_tests", "fuzz/replay.c:the_seeds", env=variables).stdout
    for folder in tmp_path.iterdir():
        accepted, files = re.search(rf"{folder.name}: (\d+) of (\d+) accepted", report).groups()
        assert int(accepted) > 0.7 * int(files), report
