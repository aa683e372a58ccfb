"""However a project is laid out and installed, it is the copy that is tested."""

import shutil
import sysconfig
import venv
from pathlib import Path

import iniconfig
import pytest

from tests.support.projects import NODE, PRICES, SHOP, TESTS, repair, write

FIXED = PRICES.replace("count > 3", "count >= 3")
SUPPLIED = {"candidates": [FIXED], "quick_repairs": False}
OURS = Path(sysconfig.get_path("purelib"))
ITS_OWN = {"python": None, "allow_read": (OURS,)}
SETTINGS = {"pytest.ini": SHOP["pytest.ini"]}
FINDER = """import os, sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name != "shop":
            return None
        if os.path.exists({folder!r} + "/__init__.py"):
            return spec_from_file_location(name, {folder!r} + "/__init__.py")
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [{folder!r}]
        return namespace

def install():
    sys.meta_path.append(Finder)
"""


def environment(root):
    """The site-packages of a new environment, which borrows our pytest."""
    venv.create(root / ".venv", symlinks=True)
    packages = next(root.glob(".venv/lib/*/site-packages"))
    (packages / "ours.pth").write_text(f"{OURS}\n")
    return packages


def install_with_finder(root, folder):
    name = "__editable___shop_finder"
    files = {
        f"{name}.py": FINDER.format(folder=str(folder)),
        "__editable__.shop.pth": f"import {name}; {name}.install()\n",
    }
    write(environment(root), files)


@pytest.mark.parametrize("namespace", [False, True])
def test_an_editable_install_with_a_finder_tests_the_copy(tmp_path, namespace):
    files = {"code/prices.py": PRICES, "tests/test_shop.py": TESTS}
    write(tmp_path, SETTINGS | files | ({} if namespace else {"code/__init__.py": ""}))
    install_with_finder(tmp_path, tmp_path / "code")
    assert repair(tmp_path, SUPPLIED, pytest=NODE, **ITS_OWN).code == FIXED


def test_a_command_tests_the_copy_of_an_install_with_a_finder(tmp_path):
    script = "from shop.prices import receipt\nassert receipt(100, 3) == '270 EUR'\n"
    write(tmp_path, {"parts/__init__.py": "", "parts/prices.py": PRICES, "check.py": script})
    install_with_finder(tmp_path, tmp_path / "parts")
    target = {"command": "python check.py", "file": Path("parts/prices.py"), "python": None}
    assert repair(tmp_path, SUPPLIED, **target).code == FIXED


def test_a_single_module_is_tested_although_a_compiled_form_lies_beside_it(tmp_path):
    tests = TESTS.replace("shop.prices", "prices")
    write(tmp_path, SETTINGS | {"prices.py": PRICES, "prices.abi3.so": "", "test_it.py": tests})
    assert repair(tmp_path, SUPPLIED, pytest="test_it.py::test_three").code == FIXED


def test_what_only_the_build_made_comes_from_the_installed_package(tmp_path):
    write(tmp_path, SHOP | {"src/shop/__init__.py": "import shop._version\n"})
    built = {"shop/__init__.py": "", "shop/_version.py": "", "shop/prices.py": PRICES}
    write(environment(tmp_path), built)
    assert repair(tmp_path, SUPPLIED, pytest=NODE, **ITS_OWN).code == FIXED


def test_a_package_that_pytest_itself_imports_is_tested_in_the_copy(tmp_path):
    shutil.copytree(Path(iniconfig.__file__).parent, tmp_path / "iniconfig")
    tests = TESTS.replace("shop.prices", "iniconfig.prices")
    write(tmp_path, SETTINGS | {"iniconfig/prices.py": PRICES, "tests/test_shop.py": tests})
    assert repair(tmp_path, SUPPLIED, pytest=NODE).code == FIXED
