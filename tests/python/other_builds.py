"""Builds by a compiler that is not the default one. scripts/benchmark shares their folders."""

import json
import shutil

import pytest

from benchmarks.common import compiler_options
from manual import ROOT, run
from run_tests import scons_command


class OtherBuild:
    """Skips the test if the compiler is missing, as not every distribution has it."""

    def __init__(self, compiler, arch):
        self.options = compiler_options(compiler, arch)
        values = dict(option.split("=") for option in self.options)
        if not shutil.which(values["CC"]):
            pytest.skip(f"{values['CC']} is not installed")
        self.folder = ROOT / "build" / values["build_dir"]

    def scons(self, *targets):
        run(*scons_command(), *self.options, *targets)

    def commands(self):
        self.scons("compile_commands")
        return json.loads((self.folder / "compile_commands.json").read_text())
