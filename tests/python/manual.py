"""The code of the manual, so that tests do what its readers would."""

import re
import subprocess
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def block(page, language, containing=""):
    text = (ROOT / "docs" / page).read_text()
    blocks = re.findall(rf"```{language}\n(.*?) *```", text, re.DOTALL)
    (found,) = (each for each in blocks if containing in each)
    return textwrap.dedent(found)


def run(*command, status=0, cwd=ROOT, env=None):
    """Returns standard output and error together."""
    process = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert process.returncode == status, process.stdout
    return process.stdout
