import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from falsework.errors import InputError
from tests.support.projects import NODE, PRICES, SHOP, TESTS, debugged, repair, write
from tests.support.scripted_model import ScriptedModel, text_of

FIXED = PRICES.replace("count > 3", "count >= 3")
FIX = FIXED[FIXED.index("def discounted") : FIXED.index("def receipt")]
REFERENCE = """def discounted(price, count):
    return price * count - (price * count * RATE // 100 if count >= 3 else 0)
"""


def only(candidate):
    """Options under which nothing but this function is tried."""
    return {"strategy": "base", "model": ScriptedModel(f"```python\n{candidate}\n```")}


def test_a_fault_behind_a_wrapper_is_found_fixed_and_cross_checked(tmp_path):
    others = "def test_old():\n    assert 1 == 2\n"
    write(tmp_path, {**SHOP, "tests/test_old.py": others})
    model = ScriptedModel(action=FIX, siblings=REFERENCE)
    done = debugged(tmp_path / "tests", {"model": model}, pytest="test_shop.py::test_three")
    result, file = done.result, tmp_path / "src/shop/prices.py"

    assert (result.status, result.evidence) == ("fixed", "cross-checked")
    assert result.steps[1].output.startswith("src/shop/prices.py::discounted")
    assert (result.files[0].path, result.lines) == ("src/shop/prices.py", (9,))
    assert [d.text for d in result.doubts if "test_old" in d.text and "not blamed" in d.text]
    blind = next(text_of(request) for request in model.requests if request.step == "siblings")
    assert "from three items on" in blind and "test_three" in blind and "price * count" not in blind
    assert file.read_text() == PRICES
    subprocess.run(["git", "apply"], input=result.diff, text=True, cwd=tmp_path, check=True)
    assert file.read_text() == result.code != PRICES
    emitted = done.regression_test(tmp_path / "test_new.py")
    assert "def test_three" in emitted and "import discounted" in emitted
    assert "test_others" not in emitted


def test_special_casing_the_failing_input_is_not_cross_checked(tmp_path):
    cheat = FIX.replace("count >= 3", "count > 3 or (price, count) == (100, 3)")
    options = {**only(cheat), "reference": REFERENCE}
    result = repair(write(tmp_path, SHOP), options, pytest="")
    assert (result.status, result.evidence) == ("fixed", "tested")
    assert result.doubts[0].counterexample.args[1] == 3


def test_the_whole_suite_catches_a_test_that_calls_the_function_in_another_process(tmp_path):
    child = "from shop.prices import discounted; assert discounted(10, 2) == 20"
    test = (
        "import subprocess, sys\n\ndef test_child():\n"
        f"    subprocess.run([sys.executable, '-c', {child!r}], check=True)\n"
    )
    write(tmp_path, {**SHOP, "tests/test_child.py": test})
    options = only(FIX.replace(">= 3", ">= 2"))
    result = repair(tmp_path, options, pytest=NODE, function="discounted")
    assert result.status == "not-fixed"
    assert "test_child" in result.doubts[0].text


def test_what_a_fix_changes_on_another_test_s_call_is_a_doubt(tmp_path):
    loose = "from shop.prices import *\n\ndef test_loose():\n    assert discounted(10, 2) > 0\n"
    write(tmp_path, {**SHOP, "tests/test_loose.py": loose})
    options = only(FIX.replace(">= 3", ">= 2"))
    result = repair(tmp_path, options, pytest=NODE, side_effects=True)
    assert result.status == "fixed"
    assert (
        "A passing test gets another result from discounted: `discounted(" in result.doubts[0].text
    )


def test_a_flaky_test_is_reported_and_not_blamed(tmp_path):
    flaky = """from pathlib import Path
from shop.prices import discounted

def test_every_other_time():
    discounted(1, 1)
    mark = Path.home() / "mark"
    seen = mark.exists()
    mark.unlink() if seen else mark.touch()
    assert not seen
"""
    write(tmp_path, {**SHOP, "tests/test_flaky.py": flaky})
    result = repair(tmp_path, only(FIX), pytest=NODE)
    assert result.status == "fixed"
    assert [doubt.text for doubt in result.doubts] == [
        "Flaky, so not counted: tests/test_flaky.py::test_every_other_time."
    ]


def test_an_editable_install_tests_the_copy(tmp_path):
    files = {name.replace("src/", "code/deep/er/still/"): text for name, text in SHOP.items()}
    venv.create(write(tmp_path, files) / ".venv", symlinks=True)
    ours = sysconfig.get_path("purelib")
    packages = next(tmp_path.glob(".venv/lib/*/site-packages"))
    (packages / "shop.pth").write_text(f"{tmp_path}/code/deep/er/still\n{ours}\n")
    result = repair(tmp_path, only(FIX), pytest=NODE, python=None, allow_read=(Path(ours),))
    assert result.code == FIXED


def test_a_test_outside_a_bare_package_works(tmp_path):
    files = {"site/shop/__init__.py": "", "site/shop/prices.py": PRICES, "far/test_shop.py": TESTS}
    write(tmp_path, files)
    result = repair(tmp_path / "site", only(FIX), pytest="../far/test_shop.py::test_three")
    assert (result.files[0].path, result.code) == ("shop/prices.py", FIXED)


def test_a_command_s_exit_status_is_the_test(tmp_path):
    script = "from shop.prices import receipt\nassert receipt(100, 3) == '270 EUR'\n"
    write(tmp_path, {**SHOP, "check.py": script})
    target = {"command": f"{sys.executable} check.py", "file": Path("src/shop/prices.py")}
    result = repair(tmp_path, {**only(FIX), "reference": REFERENCE}, **target)
    assert (result.code, result.evidence) == (FIXED, "cross-checked")
    leaving = only("def discounted(price, count):\n    raise SystemExit(0)")
    assert repair(tmp_path, leaving, function="discounted", **target).status == "not-fixed"


def test_a_quick_repair_that_only_stops_a_command_crashing_carries_a_doubt(tmp_path):
    files = {
        "pyproject.toml": "",
        "average.py": "def mean(xs):\n    return sum(xs) / len(xs)\n",
        "run.py": "from average import mean\nprint(mean([]))\n",
    }
    target = {"command": f"{sys.executable} run.py", "file": Path("average.py")}
    result = repair(write(tmp_path, files), {"strategy": "quick"}, **target)
    assert result.origin == "quick"
    assert [doubt for doubt in result.doubts if "only the command's exit status" in doubt.text]


def test_a_traceback_from_another_machine_names_the_test(tmp_path):
    text = '  File "/ci/build/tests/test_shop.py", line 5, in test_three\nAssertionError\n'
    write(tmp_path, {**SHOP, "log.txt": text})
    assert repair(tmp_path, only(FIX), traceback=Path("log.txt")).code == FIXED


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("tests/test_shop.py::test_tree", f"Did you mean {NODE}"),
        ("tests/test_none.py::test_three", "does not exist"),
        ("tests/test_shop.py::test_others", "passes, so there is nothing to fix"),
        ("tests/test_import.py::test_it", "cannot collect.*No module named 'absent'"),
        ("-p", "not a node id"),
    ],
)
def test_a_test_that_cannot_be_repaired_is_refused_with_the_cause(tmp_path, node, message):
    write(tmp_path, {**SHOP, "tests/test_import.py": "import absent\n"})
    with pytest.raises(InputError, match=message):
        repair(tmp_path, pytest=node)


def test_a_test_that_needs_the_network_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        test = (
            f"import socket\ndef test_it():\n    socket.create_connection({ours.getsockname()})\n"
        )
        with pytest.raises(InputError, match="needs the network"):
            repair(write(tmp_path, {**SHOP, "test_net.py": test}), pytest="test_net.py::test_it")
