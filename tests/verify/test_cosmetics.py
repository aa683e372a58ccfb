import pytest

from falsework.languages import language_named
from falsework.verify.cosmetics import restore_layout

FUNCTIONS = {
    "python": "def f{0}(a, b):\n    # Step {0}.\n    if a:\n        return g(a, {0})\n"
    "    return b\n\n\n",
    "cpp": "int f{0}(int a, int b) {{\n    // Step {0}.\n    if (a)\n"
    "        return g(a, {0});\n}}\n\n",
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_reformatted_file_is_restored_with_no_more_parses_for_being_long(name, monkeypatch):
    language, parses = language_named(name), []
    tokens = language.tokens
    monkeypatch.setattr(language, "tokens", lambda code: parses.append(code) or tokens(code))
    original = "".join(map(FUNCTIONS[name].format, range(40)))
    wanted = original.replace("g(a, 17)", "g(b, 17)")
    reformatted = wanted.replace("    ", "  ").replace(", ", ",").replace("\n\n", "\n")
    restored = restore_layout(original, reformatted, language)
    assert restored == wanted.replace("g(b, 17)", "g(b,17)")
    assert len(parses) < 10
