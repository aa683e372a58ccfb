import ast
import re
from pathlib import Path

import falsework.guest.project


def test_what_runs_in_a_project_s_interpreter_has_the_syntax_of_python_3_8():
    sources = [file.read_text() for file in Path(falsework.guest.project.__path__[0]).glob("*.py")]
    assert sources
    for source in sources:
        ast.parse(source, feature_version=(3, 8))
        assert not re.search(r"^ *with \($", source, re.MULTILINE)  # which `ast` lets pass
