"""Refuses an old Python or SCons by name.

SCons runs this before it reads SConstruct, which Python 2 could not even parse.
"""

import platform
import sys

import SCons

for name, version, least in (
    ("Python", platform.python_version(), "3.9"),
    ("SCons", SCons.__version__, "4.0"),
):
    if [int(part) for part in version.split(".")[:2]] < [int(part) for part in least.split(".")]:
        sys.exit(name + " " + version + " is too old; the build needs " + least + " or later")
