import pytest

from falsework.languages.python.libraries import missing_library


def missing(module):
    return missing_library(f"ModuleNotFoundError: No module named '{module}'")


@pytest.mark.parametrize(
    "module", ["atcoder", "sympy", "ujson", "mpmath", "pathlib2", "regex", "scipy.gone", "msvcrt"]
)
def test_an_absent_library_is_named(module):
    assert missing(module) == module


@pytest.mark.parametrize("module", ["maths", "Queue", "heap", "itertool", "mtah", "os.paths"])
def test_a_misspelt_standard_module_is_no_library(module):
    assert missing(module) is None
