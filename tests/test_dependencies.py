"""pyproject.toml declares whatever the package imports, and constraints.txt pins it."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
IMPORT = re.compile(
    r"^ *(?:import (\w+)[\w.]*(?: as \w+)?(?:$|  #)|from (\w+)[\w.]* import )", re.M
)
# These files run under the interpreter of the user's project, with its packages.
FOREIGN = ROOT / "src/falsework/guest/project"


def canonical(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [wanted for name, wanted in project["optional-dependencies"].items() if name != "dev"]
    return {canonical(one) for wanted in (project["dependencies"], *extras) for one in wanted}


def test_every_imported_package_is_declared():
    files = [path for path in (ROOT / "src").rglob("*.py") if not path.is_relative_to(FOREIGN)]
    imported = {"".join(names) for path in files for names in IMPORT.findall(path.read_text())}
    imported -= {*sys.stdlib_module_names, "falsework"}
    providers, known = packages_distributions(), declared()
    assert "pydantic" in imported
    assert not [
        module
        for module in imported
        if not known & set(map(canonical, providers.get(module, [module])))
    ]


def test_every_declared_package_is_pinned():
    pins = re.findall(r"^\w.*", (ROOT / "constraints.txt").read_text(), re.M)
    assert not declared() - set(map(canonical, pins))
