import pytest

from falsework.languages.native.libraries import missing_library


def of_header(spelling):
    name = spelling[1:-1]
    by_gcc = missing_library(f"#include {spelling}", f"{name}: No such file or directory")
    assert by_gcc == missing_library(f"#include {spelling}", f"'{name}' file not found")
    return by_gcc


@pytest.mark.parametrize(
    "spelling",
    "<boost/rational.hpp> <conio.h> <zlib.h> <QString> <print> <ext/rope> "  # noqa: SIM905
    '"queue.h" "mystring.h" "debug"'.split(),
)
def test_a_header_that_is_not_installed_is_named(spelling):
    assert of_header(spelling) == f"the header {spelling[1:-1]}"


@pytest.mark.parametrize(
    "spelling",
    ["<vectr>", "<mpa>", "<Vector>", "<studio.h>", "<iostream.h>", "<bits/stdc+.h>", '"stdoi.h"'],
)
def test_a_misspelt_standard_header_is_a_bug(spelling):
    assert of_header(spelling) is None


@pytest.mark.parametrize(
    ("code", "package", "is_missing"),
    [
        ("import org.junit.Test;", "org.junit", True),
        ("import static edu.princeton.StdIn.*;", "edu.princeton", True),
        ("import javax.servlet.*;", "javax.servlet", True),
        ("import javafx.scene.Scene;", "javafx.scene", True),
        ("import java.utl.*;", "java.utl", False),
        ("import Java.util.*;", "Java.util", False),
        ("import jav.util.regex.*;", "jav.util.regex", False),
        ("class A { { Sytem.out.println(); } }", "Sytem", False),
    ],
)
def test_a_package_is_missing_unless_it_is_the_jdks_misspelt(code, package, is_missing):
    found = missing_library(code, f"package {package} does not exist")
    assert found == (f"the package {package}" if is_missing else None)


@pytest.mark.parametrize(
    ("code", "symbol", "found"),
    [
        ("#include <zlib.h>", "crc32", "the library behind zlib.h"),
        ("#include <zlib.h>\nint helper(int);", "helper(int)", None),
        ("#include <stdio.h>\n#include <unistd.h>", "prinft", None),
    ],
)
def test_a_symbol_that_only_a_foreign_header_declares_is_a_missing_library(code, symbol, found):
    assert missing_library(code, f"undefined reference to '{symbol}'") == found
