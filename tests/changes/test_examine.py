"""`diff` from end to end. One project holds many changes, so that it is copied and run once."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

import falsework
from falsework.changes.emit_test import tests_of as emitted_tests
from falsework.changes.side_effects import side_effects
from falsework.workspace.project import Target
from tests.support.projects import NODE, PRICES, SHOP, write
from tests.support.repositories import changed_project, git
from tests.support.scripted_model import ScriptedModel, text_of

BEFORE = '''import time
from abc import ABC, abstractmethod
from datetime import datetime
from pathlib import Path

RATE = 20
_visits = 0


def tax(price):
    return _cents(price * RATE / 100)


def _cents(amount):
    return round(amount, 2)


def shipping(total: int) -> int:
    return 0 if total >= 5000 else 490


def initials(name):
    """
    >>> initials("Ada Lovelace")
    'AL'
    """
    return "".join(word[0] for word in name.split(" "))


def median(values: list[int]) -> int:
    return sorted(values)[len(values) // 2]


def greet(name: str) -> None:
    print("Hello", name)


def save(folder, text):
    Path(folder, "note.txt").write_text(text)


def countdown(n: int) -> int:
    while n != 0:
        n -= 1
    return n


def receipt(words):
    return {"words": list(set(words)), "time": time.time(), "id": id(words)}


def stamp(text: str):
    return f"{datetime.now()} {text}"


def visit():
    global _visits
    _visits += 1


def visits():
    return _visits


def reach(connection):
    return connection.fetch(1).rows


def label(count: int) -> str:
    return _join("items", count)


def _join(noun, count):
    return f"{count} {noun}"


class Shape(ABC):
    @abstractmethod
    def area(self): ...

    def is_large(self):
        return self.area() > 9


class Square(Shape):
    def __init__(self, side: int):
        self.side = side

    def area(self):
        return self.side**2


class Cart:
    def __init__(self):
        self._items = {}

    def add(self, name, count=1):
        self._items[name] = self._items.get(name, 0) + count

    def size(self):
        return sum(self._items.values())
'''
EDITS = {
    "RATE = 20": "RATE = 21",
    "    return round(amount, 2)": "    rounded = round(amount, 2)\n    return rounded",
    ">= 5000": "> 5000",
    'split(" ")': "split()",
    "    return sorted(values)[": "    values.sort()\n    return values[",
    '"Hello", name': '"Hello,", name',
    "write_text(text)": "write_text(text.strip())",
    "n != 0": "n > 0",
    "list(set(words))": "list({*reversed(words)})",
    'f"{datetime.now()} {text}"': 'str(datetime.now()) + " " + text',
    "_visits += 1": "_visits += 2",
    "> 9": ">= 9",
    "fetch(1)": "fetch(2)",
    '_join("items", count)': '_join(count, "items")',
    "_join(noun, count)": "_join(count, noun)",
    "self._items.get(name, 0) + count": "count",
}
TESTS = """from shop import Cart, receipt, save, tax


def test_all(tmp_path):
    assert tax(0) == 0
    assert len(receipt(["tea", "milk", "jam", "tea"])["words"]) == 3
    save(tmp_path, "milk")
    cart = Cart()
    cart.add("tea")
    cart.add("jam", 2)
    assert cart.size() == 3
"""


@pytest.fixture(scope="module", autouse=True)
def small_budget():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("falsework.changes.hunt._BATCH", 120)
        patch.setattr("falsework.changes.hunt._ROUNDS", 3)
        patch.setattr("falsework.changes.trial._REPEATS", 1)
        patch.setattr("falsework.changes.trial._REPEAT_CPU", 0.3)
        yield


def diff(root, **options):
    return falsework.diff(cwd=root, python=sys.executable, **options)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    after = BEFORE
    for old, new in EDITS.items():
        after = after.replace(old, new)
    before = {"shop.py": BEFORE, "test_shop.py": TESTS, "README": "a"}
    root = changed_project(
        tmp_path_factory.mktemp("shop"), before, {"shop.py": after, "README": "b"}
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FALSEWORK_CONFIG_DIR", str(root / "no settings"))
        result = diff(root)
    return root, result, {change.name: change for change in result.changes}


@pytest.mark.parametrize(
    ("name", "call", "before", "after", "source"),
    [
        ("RATE", "tax(1)", "0.2", "0.21", "test_shop.py::test_all"),
        ("shipping", "shipping(5000)", "0", "490", "signature"),
        ("initials", "initials(", "", "", "docstring of initials"),
        ("greet", "greet('')", "prints 'Hello \\n'", "prints 'Hello, \\n'", "signature"),
        ("median", "median(argument)\nargument", "[1, 0]", "[0, 1]", "signature"),
        ("save", "save(", "leaves ", "leaves ", "test_all"),
        ("countdown", "countdown(-1)", "does not end", "-1", "signature"),
        ("visit", "visit()\nvisits()", "1", "2", "signature"),
        ("Shape.is_large", "3).is_large()", "False", "True", "signature"),
        ("Cart.add", "cart.size()", "", "", "test_all"),
    ],
)
def test_a_difference_that_no_test_notices_is_shown(shop, name, call, before, after, source):
    change = shop[2][name]
    assert change.verdict == "differs", change.reason
    found = change.counterexample
    assert call in found.call
    assert (found.before[: len(before)], found.after[: len(after)]) == (before, after)
    assert source in found.source


@pytest.mark.parametrize("name", ["_cents", "label", "_join"])
def test_a_harmless_change_is_the_same_even_beside_a_real_one(shop, name):
    change = shop[2][name]
    assert (change.verdict, change.checked.unreached_lines) == ("same", ())
    assert change.checked.inputs > 5


def test_time_addresses_and_set_order_are_no_difference(shop):
    assert (shop[2]["receipt"].verdict, shop[2]["stamp"].verdict) == ("same", "same")


def test_what_no_input_can_run_is_unchecked_and_other_files_are_named(shop):
    _, result, changes = shop
    assert changes["reach"].verdict == "unchecked"
    assert (result.status, result.exit_code) == ("differs", 1)
    assert result.warnings == ("Changed, but not Python, so not compared: README.",)


def test_emitted_tests_pass_after_the_change_and_fail_before_it(shop, tmp_path):
    root, result, _ = shop
    file = tmp_path / "test_emitted.py"
    file.write_text(emitted_tests(result, file))

    def outcome(*words):
        command = [sys.executable, "-B", "-m", "pytest", "-q", file, *words]
        plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = subprocess.run(command, cwd=tmp_path, env=plain, capture_output=True, text=True)
        return done.stdout.splitlines()[-1].partition(" in ")[0]

    assert outcome() == "10 passed"
    git(root, "stash", "-q")
    assert outcome("-k", "not countdown") == "9 failed, 1 deselected"


def test_a_model_reaches_what_is_left_and_gives_its_opinion(tmp_path):
    code = "def unlock(key: str):\n    if key[::-1].encode().hex() == '7a79':\n        return 1\n"
    root = changed_project(tmp_path, {"m.py": code}, {"m.py": code.replace("n 1", "n 2")})
    model = ScriptedModel(inputs="```python\nunlock('yz')\n```", intent="UNINTENDED: not asked.")
    result = diff(root, model=model, intent="Only tidy the code.")
    (change,) = result.changes
    assert (change.counterexample.call, change.counterexample.after) == ("unlock('yz')", "2")
    assert (change.intent.intended, change.intent.why) == (False, "not asked.")
    assert "Only tidy the code." in text_of(model.requests[-1])
    assert result.warnings == ("The project has no tests that pytest finds.",)


def test_a_test_shows_what_no_script_can_and_a_broken_import_is_unverified(tmp_path):
    code = "def ask(client):\n    client.get('/v1')\n"
    test = (
        "from unittest.mock import Mock\nfrom m import ask\n"
        "def test_it():\n    ask(client := Mock())\n    client.get.assert_called_with('/v1')\n"
    )
    before = {"m.py": code, "test_m.py": test, "other.py": "X = 1\n"}
    after = {"m.py": code.replace("v1", "v2"), "other.py": "import nowhere\nX = 2\n"}
    ask, other = diff(changed_project(tmp_path, before, after)).changes
    assert (ask.counterexample.call, ask.counterexample.before) == ("test_m.py::test_it", "passes")
    assert other.verdict == "unchecked"
    assert "does not import after the change: ModuleNotFoundError" in other.reason


def test_a_fix_s_side_effects_are_found_on_the_passing_tests_calls(tmp_path, sandbox):
    fixed = PRICES.replace("> 3", ">= 3").replace("EUR", "€").encode()
    target = Target(write(tmp_path, SHOP), python=Path(sys.executable))
    finding = side_effects(sandbox, target, tmp_path, {"src/shop/prices.py": fixed}, failing=[NODE])
    found = {change.name: change.counterexample for change in asyncio.run(finding)}
    assert found["receipt"].after.endswith("€'")
    assert all("test_others" in difference.source for difference in found.values())


def test_a_clock_elsewhere_and_a_hash_on_the_way_hide_no_difference(tmp_path):
    code = (
        "from datetime import datetime\n"
        "class Alarm:\n"
        "    def __hash__(self):\n        return id(self)\n"
        "    def arm(self):\n        self.since = datetime.now()\n"
        "    def snooze(self, minutes):\n        return minutes > 45\n"
    )
    test = (
        "from m import Alarm\ndef test_it():\n"
        "    alarm = Alarm()\n    hash(alarm)\n    alarm.arm()\n    assert not alarm.snooze(5)\n"
    )
    before, after = {"m.py": code, "test_m.py": test}, {"m.py": code.replace("> 45", ">= 45")}
    (snooze,) = diff(changed_project(tmp_path, before, after)).changes
    assert "snooze(45)" in snooze.counterexample.call


def test_a_recorded_path_of_one_side_s_folders_is_no_difference(tmp_path):
    code = "def backup_of(path):\n    return path + '.bak'\n"
    test = (
        "import os\nfrom m import backup_of\n"
        "def test_it():\n    assert backup_of(os.path.dirname(os.path.dirname(os.getcwd())))\n"
    )
    after = {"m.py": code.replace("+ '.bak'", "+ '.' + 'bak'")}
    (change,) = diff(changed_project(tmp_path, {"m.py": code, "test_m.py": test}, after)).changes
    assert (change.verdict, change.counterexample) == ("same", None)


def test_private_state_and_a_hash_that_vary_by_themselves_are_no_doubt(tmp_path):
    code = (
        "import os\n"
        "class Counter:\n"
        "    def __init__(self, start: int):\n"
        "        self._owner = os.getpid()\n        self.next = start + 1\n"
        "    def __hash__(self):\n        return id(self)\n"
    )
    test = "from m import Counter\ndef test_it():\n    assert hash(Counter(1))\n"
    after = {"m.py": code.replace("start + 1", "1 + start")}
    (change,) = diff(changed_project(tmp_path, {"m.py": code, "test_m.py": test}, after)).changes
    assert change.verdict == "same"
