"""A graph caches by the fields of a table, so one that claims to have all members must."""

import re

import public_api
from manual import ROOT


def complete_tables():
    for source in ROOT.glob("src/ops/**/*.c"):
        for table in re.findall(r"ac_field \w+\[\] = \{(.*?)\};", source.read_text(), re.S):
            if "AC_END_OF_ALL_MEMBERS" in table:
                yield re.search(r"ac_\w+_params", table)[0], table


def test_a_complete_table_names_every_member_of_a_public_struct():
    headers = ROOT.glob("arm_compute/functions/*.h")
    subjects = dict(each for header in headers for each in public_api.header_subjects(header))
    missing, checked = [], 0
    for struct, table in complete_tables():
        # AC_ACTIVATION_FIELDS and its like have the member in their own names.
        named = {*re.findall(r"\w+", table), *re.findall(r"ac_(\w+)_field", table.lower())}
        for declaration in subjects.get(f"struct {struct}", []):
            members = re.findall(r"(\w+)(?:\[\w+\])*(?:,|$)", declaration)
            missing += [f"{struct}.{member}" for member in members if member not in named]
            checked += len(members)
    assert missing == []
    assert checked > 100
