"""The stored baseline, and which tests a patch can affect. One copy serves all the tests."""

import asyncio
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from falsework.core.patch import ORIGINAL, Patch
from falsework.workspace.project import Target, baseline, suite
from falsework.workspace.project.baseline_store import (
    load_baseline,
    place_of_baseline,
    save_baseline,
)
from falsework.workspace.project.footprint import footprint
from falsework.workspace.project.investigation import investigate, open_project
from tests.support.projects import SHOP, write

PATH = "src/shop/prices.py"
MODULE = '''import functools

LIMIT = 3

def on_import(): return 1
def in_fixture(): return 2
def in_child(): return 3
def plain(n=1):
    """Four."""
    return 4
def faulty(): return 5
def spin():
    while True: pass

@functools.cache
def cached(): return 6

ONE = on_import()
'''
TESTS = """import subprocess, sys, pytest
from shop.prices import *

@pytest.fixture(scope="module")
def shared(): return in_fixture()

def test_faulty(): assert faulty() == 0
def test_plain(): assert plain() == 4
def test_fixture(shared): assert shared == 2
def test_fills_cache(): assert cached() == 6
def test_uses_cache(): assert cached() == 6
def test_hangs(): spin()
def test_child():
    subprocess.run([sys.executable, "-c", "from shop.prices import *; in_child()"], check=True)
"""


@pytest.fixture(scope="module")
def found(tmp_path_factory, sandbox):
    root = write(
        tmp_path_factory.mktemp("shop"), SHOP | {PATH: MODULE, "tests/test_shop.py": TESTS}
    )
    target = Target(root, "tests/test_shop.py::test_faulty", python=Path(sys.executable))
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patching:
        patching.setenv("FALSEWORK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patching.setattr(baseline, "_FIRST_CPU", 1.0)
        project = asyncio.run(open_project(sandbox, target, stack))
        yield asyncio.run(investigate(project, target))


def affected(found, old, new):
    patch = ORIGINAL.with_file(PATH, MODULE.replace(old, new), original=MODULE)
    lines = footprint(found.index, patch)
    nodes = None if lines is None else found.suite._affected(lines)
    return nodes and [node.rpartition("::test_")[2] for node in nodes]


def test_a_changed_body_affects_the_tests_that_run_it_and_those_with_other_processes(found):
    assert affected(found, "return 4", "return 5") == ["plain", "child"]
    assert affected(found, "return 3", "return 5") == ["child"]
    helper = "import math\ndef _new(): return math.e\ndef faulty(): return _new()"
    assert affected(found, "def faulty(): return 5", helper) == ["child"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((f"return {number}", "return 0") for number in (1, 2, 6)),
        ("LIMIT = 3", "LIMIT = 4"),
        ("n=1", "n=2"),
        ("Four.", "Five."),
        ("return 4", "yield 4"),
        ("LIMIT = 3", "LIMIT = 3\ndef public(): pass"),
        ("LIMIT = 3", "LIMIT = 3\n_started = print()"),
        ("import functools", "import functools\nfrom math import e as LIMIT"),
    ],
)
def test_all_tests_run_where_the_effect_of_a_change_cannot_be_known(found, old, new):
    assert affected(found, old, new) is None


def test_a_file_of_data_may_affect_any_test(found):
    assert footprint(found.index, Patch((("rates.json", "{}"),))) is None


def test_a_hanging_test_is_cut_short_and_named(found):
    (caveat,) = found.suite.caveats(suite.Regressions())
    assert caveat == "Not checked, because they ran too long: tests/test_shop.py::test_hangs."


def test_a_baseline_is_kept_only_for_the_same_tree_libraries_and_format(found, tmp_path):
    copy, library = found.suite.copy, tmp_path / "library.py"
    library.write_text("1")
    recorded = replace(found.suite._baseline, libraries=[str(library)])
    save_baseline(place := place_of_baseline(copy), recorded)
    loaded = load_baseline(place)
    assert loaded == recorded
    assert [run.lines for run in loaded.tests.values()] == [
        r.lines for r in recorded.tests.values()
    ]

    (added := copy.pristine / "data.txt").touch()
    assert place_of_baseline(copy) != place
    added.unlink()
    assert place_of_baseline(copy) == place
    library.write_text("22")
    assert load_baseline(place) is None
    place.write_bytes(place.read_bytes()[:40])
    assert load_baseline(place) is None


def test_a_stored_failure_excuses_nothing_once_the_test_passes(found):
    node, recorded = "tests/test_shop.py::test_plain", found.suite._baseline
    stale = {**recorded.tests, node: replace(recorded.tests[node], outcome="failed", cpu=7.0)}
    save_baseline(place_of_baseline(found.suite.copy), replace(recorded, tests=stale))
    again = suite.ProjectSuite(found.suite.copy, found.failure)
    asyncio.run(again.survey(found.index.sources))
    assert again._baseline.tests[node].cpu == 7.0 and again.before[node].passed
