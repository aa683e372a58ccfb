"""Small projects, and a way to repair them."""

import asyncio
import os
import sys
from pathlib import Path
from unittest import mock

from falsework.pipeline.load import settings_for
from falsework.pipeline.project import debug_project, effects
from falsework.pipeline.run import open_run
from falsework.workspace.project import Target
from falsework.workspace.project.functions import SourceIndex
from falsework.workspace.project.layout import Layout

PRICES = '''"""Prices."""

RATE = 10


def discounted(price, count):
    """The total for `count` items: from three items on, RATE per cent less."""
    total = price * count
    if count > 3:
        total -= total * RATE // 100
    return total


def receipt(price, count):
    return f"{discounted(price, count)} EUR"
'''

TESTS = """from shop.prices import discounted, receipt


def test_three():
    assert receipt(100, 3) == "270 EUR"


def test_others():
    assert receipt(100, 1) == "100 EUR"
    assert discounted(50, 4) == 180
"""

SHOP = {
    # Plugins are slow to import, and these projects need none.
    "pytest.ini": "[pytest]\naddopts = -p no:hypothesispytest -p no:anyio -p no:xdist\n",
    "src/shop/__init__.py": "",
    "src/shop/prices.py": PRICES,
    "tests/test_shop.py": TESTS,
}
NO_PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
NODE = "tests/test_shop.py::test_three"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def function_in(root, code, qualified):
    write(root, {"m.py": code})
    functions = SourceIndex(Layout(root, root, (root,))).module("m.py").functions
    return next(function for function in functions if function.qualified == qualified)


def repair(root, options=None, **target):
    return debugged(root, options, **target).result


def debugged(root, options=None, *, side_effects=False, **target):
    """Two slow things are left out unless they are asked for: pytest's plugins, and `diff`."""
    options = {"model": "none", "rounds": 0, **(options or {})}

    async def work():
        async with open_run(settings_for(options), options) as run:
            given = {"python": Path(sys.executable), "env": tuple(NO_PLUGINS), **target}
            return await debug_project(run, Target(root, **given), options)

    compare = effects.side_effects if side_effects else mock.AsyncMock(return_value=[])
    with (
        mock.patch.dict(os.environ, NO_PLUGINS),
        mock.patch.object(effects, "side_effects", compare),
    ):
        return asyncio.run(work())
