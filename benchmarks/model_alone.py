"""The baseline of project_repair.py: a model alone, which reads, edits and runs the one test.

It gets as many turns as in Falsework, and nothing checks its claim to be done.
"""

import asyncio
import shutil
from pathlib import Path

from falsework.errors import InputError
from falsework.models import Message, Model, Request
from falsework.sandbox import PROJECT, Limits, Sandbox
from falsework.strategies.project.actions import Action, read_turn
from falsework.text.apply_diff import read_diff
from falsework.workspace.bounds import is_test_file

TURNS = 20
LONGEST_ANSWER = 16_000
TASK = """A test fails in a Python project. Find the cause and mend it as the project's \
maintainers would: for every input that it affects and in every place that shares it, not for the \
tested input alone, and without changing any other behaviour. Tests cannot be edited.

Work in turns. In each reply, think briefly, then write one or more actions, each on a line of its \
own, and stop. They are carried out in order, and you are sent what they gave.

Action: read PATH
Action: read PATH:FIRST-LAST
Shows a file, or some of its lines.

Action: find TEXT
Lists the lines of the project's Python files that hold this plain text.

Action: edit
Applies the unified diff in the code block below the action. Hunks are placed by their context, so \
line numbers may be rough.

Action: test
Runs the test.

Action: done
Says that the bug is fixed, and ends the work. After `Action: test` in the same reply, it counts \
only if the test passes.

The project's Python files: {files}

The test is {node}:
{output}"""


class Desk:
    """A project's folder, with the model's edits kept beside it."""

    def __init__(self, folder: Path, node: str, python: Path) -> None:
        self.edited: dict[str, str] = {}
        self.passes = False
        self._folder, self._node, self._python = folder, node, python
        files = (path for path in sorted(folder.rglob("*")) if path.is_file())
        self._names = [path.relative_to(folder).as_posix() for path in files]

    @property
    def python_files(self) -> list[str]:
        return [name for name in dict.fromkeys([*self._names, *self.edited]) if name[-3:] == ".py"]

    def answer(self, action: Action) -> str:
        actions = {"read": self._read, "find": self._find, "edit": self._edit}
        try:
            if action.verb == "test":
                return self.test()
            if action.verb not in actions:
                return f"There is no action {action.verb}."
            text = actions[action.verb](action.body or action.argument)
        except InputError as error:
            return str(error)
        return text if len(text) <= LONGEST_ANSWER else f"{text[:LONGEST_ANSWER]}\n[cut]"

    def test(self) -> str:
        script = "import sys, pytest; sys.path[:0] = ['.', 'src']; sys.exit(pytest.main())"
        options = ["-q", "--no-cov", "--rootdir=.", "-p", "no:typeguard", "--color=no"]
        with Sandbox() as sandbox, sandbox.scratch() as scratch:
            (scratch / "pytest.ini").touch()
            copy = shutil.copytree(self._folder, scratch / "project", symlinks=True)
            for name, text in self.edited.items():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (copy / name).write_text(text)
            ended = sandbox.run(
                [self._python, "-c", script, *options, self._node],
                profile=PROJECT,
                limits=Limits(cpu=60, wall=180),
                scratch=scratch,
                cwd=copy,
            )
        self.passes = ended.ok
        return ended.stdout.decode(errors="replace")[-LONGEST_ANSWER // 2 :]

    def _text(self, name: str) -> str:
        if name in self.edited:
            return self.edited[name]
        if name not in self._names:
            raise InputError(f"The project has no file {name}.")
        return (self._folder / name).read_text(errors="replace")

    def _read(self, argument: str) -> str:
        name, _, lines = argument.partition(":")
        first, _, last = lines.partition("-")
        rows = self._text(name).split("\n")
        if first.isdecimal() and last.isdecimal():
            rows = rows[max(int(first) - 1, 0) : int(last)]
        return "\n".join(rows)

    def _find(self, text: str) -> str:
        hits = [
            f"{name}:{number}: {row.strip()[:160]}"
            for name in self.python_files
            for number, row in enumerate(self._text(name).split("\n"), 1)
            if text in row
        ]
        return "\n".join(hits[:100]) or "Nothing was found."

    def _edit(self, diff: str) -> str:
        texts = {}
        for file in read_diff(diff):
            name = file.new_name or ""
            if not name or name[0] == "/" or ".." in name or is_test_file(name):
                raise InputError(f"`{name}` cannot be edited. Name a source file in the diff.")
            old = "" if file.old_name is None else texts.get(name) or self._text(name)
            texts[name] = file.apply(old)
        self.edited |= texts
        return "Applied."


async def repair_alone(
    folder: Path, node: str, model: Model, python: Path
) -> tuple[bool, dict[str, bytes | None]]:
    """Return whether the model claims a fix, and the files that it changed."""
    desk = Desk(folder, node, python)
    output = await asyncio.to_thread(desk.test)
    text = TASK.format(files=", ".join(desk.python_files[:200]), node=node, output=output)
    messages = [Message("system", "You are an expert Python programmer.")]
    claimed = False
    for _ in range(TURNS):
        messages.append(Message("user", text))
        turn = read_turn((await model.answer(Request(tuple(messages), "action"))).text)
        messages.append(Message("assistant", turn.text or "..."))
        answers = []
        for action in (action for action in turn.actions if action.verb != "done"):
            answer = await asyncio.to_thread(desk.answer, action)
            answers.append(f"[{action.verb} {action.argument}]\n{answer}")
        verbs = {action.verb for action in turn.actions}
        if claimed := "done" in verbs and ("test" not in verbs or desk.passes):
            break
        text = "\n\n".join(answers) or "That reply holds no action."
    return claimed, {name: text.encode() for name, text in desk.edited.items()}
