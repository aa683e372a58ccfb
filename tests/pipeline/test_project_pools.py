"""Process pools and managers work in a project, though the sandbox has no Unix sockets."""

import pytest

from tests.support.projects import PRICES, SHOP, repair, write

IN_A_POOL = """import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from shop.prices import discounted


def test_in_a_pool():
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, context) as pool, context.Manager() as manager:
        shared = manager.list([pool.submit(abs, -100).result()])
        assert discounted(shared[0], 3) == 270
"""


def test_a_test_that_uses_a_fork_server_and_a_manager_is_repaired(tmp_path, sandbox):
    if not any(layer.name == "namespaces" and layer.active for layer in sandbox.layers()):
        pytest.skip("this machine allows no namespaces, and so no semaphores")
    write(tmp_path, SHOP | {"tests/test_shop.py": IN_A_POOL})
    options = {"candidates": [PRICES.replace("> 3", ">= 3")], "quick_repairs": False}
    result = repair(tmp_path, options, pytest="tests/test_shop.py::test_in_a_pool")
    assert (result.status, result.error) == ("fixed", None)


def test_a_quick_repair_is_tried_where_only_a_child_process_runs_the_function(tmp_path):
    command = "import sys\ndef twice(n):\n    return n * 3\nprint(twice(int(sys.argv[1])))\n"
    test = (
        "import subprocess, sys\ndef test_twice():\n"
        "    assert subprocess.check_output([sys.executable, 'tool.py', '7']) == b'14\\n'\n"
    )
    write(tmp_path, {"tool.py": command, "test_tool.py": test})
    result = repair(tmp_path, pytest="test_tool.py::test_twice")
    assert result.code == command.replace("* 3", "* 2")
