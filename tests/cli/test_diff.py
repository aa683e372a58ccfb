from markdown_it import MarkdownIt

from falsework.changes.markdown import as_markdown
from falsework.core.diff_result import ChangedDefinition, Difference, DiffResult
from tests.support.command import falsework, falsework_json
from tests.support.projects import write
from tests.support.repositories import commit


def test_exit_statuses_follow_the_result(tmp_path):
    root = commit(tmp_path, {"m.py": "def f(): return 1\n"})
    write(root, {"m.py": "def f():\n    return 1  # one\n", "notes.txt": ""})
    result, code = falsework_json("diff", cwd=root)
    assert (result["status"], result["changes"], code) == ("no-difference-found", [], 0)
    assert {"version", "summary", "warnings", "usage", "error"} < result.keys()

    write(root, {"m.py": "def f(:\n"})
    result, code = falsework_json("diff", cwd=root)
    assert (result["status"], code) == ("unverified", 1)
    assert {"path", "name", "verdict", "counterexample", "checked"} < result["changes"][0].keys()
    done = falsework("diff", "--exit-zero", cwd=root)
    assert (done.returncode, "does not parse" in done.stdout) == (0, True)

    result, code = falsework_json("diff", "nowhere", "--exit-zero", cwd=root)
    assert (result["status"], code) == ("error", 2)


def test_the_code_s_text_stays_text_in_markdown():
    hostile = "```\n<img src=x> @everyone [a](b) `` \n# Heading"
    difference = Difference(hostile, hostile, hostile, hostile)
    change = ChangedDefinition(hostile, hostile, "differs", difference, reason=hostile)
    text = as_markdown(DiffResult("differs", "One.", (change,), (hostile,)))
    tokens = [child for token in MarkdownIt().parse(text) for child in token.children or [token]]
    assert {token.type for token in tokens if "everyone" in token.content} == {
        "code_inline",
        "fence",
    }
