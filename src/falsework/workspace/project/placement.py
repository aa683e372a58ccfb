"""Turn a proposal for a project into new file texts: a diff, a whole file or definitions."""

import ast
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from falsework.errors import InputError
from falsework.languages.python.parser import diagnose, parse
from falsework.text.apply_diff import read_diff
from falsework.workspace.project.definitions import (
    Import,
    ModuleEdit,
    Scope,
    counterpart,
    names_bound,
)
from falsework.workspace.project.excerpt import is_text
from falsework.workspace.project.functions import (
    Definition,
    Function,
    Module,
    bound_by,
    names_in,
    statements,
)
from falsework.workspace.protocol import RefusedEdit

Texts = dict[str, str | None]


def apply_diff(diff: str, locate: Callable[[str], str], read: Callable[[str], str | None]) -> Texts:
    """Return the new text of each file in a diff. `locate` gives a name's path in the project."""
    texts: Texts = {}
    try:
        for file in read_diff(diff):
            old, new = (n if n is None else locate(n) for n in (file.old_name, file.new_name))
            before = "" if old is None else texts.get(old) or read(old)
            if before is None:
                raise InputError(f"The patch does not apply: the project has no file {old}.")
            if new and new != old and read(new) is not None:
                raise InputError(f"The patch does not apply: it makes {new}, which exists.")
            after = file.apply(before)
            texts |= {old: None} if old else {}
            texts |= {new: after} if new else {}
    except InputError as error:
        raise RefusedEdit(str(error)) from None
    return texts


def parsed(proposal: str) -> tuple[str, ast.Module]:
    """Return a proposal at the margin, with its tree."""
    for text in (proposal, textwrap.dedent(proposal)):
        if tree := parse(text):
            return text, tree
    problem = diagnose(textwrap.dedent(proposal))
    where = f" at its line {problem.line}: {problem.message}" if problem else ""
    raise RefusedEdit(f"The proposal is neither a unified diff nor Python that parses{where}.")


@dataclass
class Placer:
    """Places the statements of one proposal by name, in the focus's module or in another."""

    proposal: str
    home: Module
    focus: Function | None
    """The function of `home` that is in question, if one is."""
    defining: Callable[[str], list[Module]]
    """The modules that define a name, at their top or in a class."""
    confined: bool
    """Only the focus is replaced, and only what it needs is added."""
    left_out: list[str] = field(default_factory=list)
    _edits: dict[str, ModuleEdit] = field(default_factory=dict)
    _new: list[tuple[ast.stmt, ast.ClassDef | None, ModuleEdit | None]] = field(
        default_factory=list
    )

    def texts(self) -> Texts:
        self.proposal, tree = parsed(self.proposal)
        if not self.confined and (whole := self._whole_file(tree)):
            ending = whole.source.text[len(whole.source.text.rstrip("\n")) :]
            return {whole.name: self.proposal.rstrip("\n") + ending}
        for statement in tree.body:
            self._place(statement)
        if self.focus and self.confined and not any(e.replaced for e in self._edits.values()):
            raise RefusedEdit(f"The proposal does not define {self.focus.qualified}.")
        self._add_new()
        for statement in reversed(tree.body):
            if isinstance(statement, Import):
                taken = [edit.add_import(statement) for edit in self._edits_or_focus()]
                self.left_out += [] if any(taken) else [ast.unparse(statement)]
        return {name: edit.text() for name, edit in self._edits.items()}

    def _whole_file(self, tree: ast.Module) -> Module | None:
        """Return the module of which the proposal is a whole new version, if it is one."""
        offered, used = set(_qualified_names(tree)), names_in(tree)
        if any(map(_is_placeholder, ast.walk(tree))):
            return None
        others = self.defining(max(sorted(names_bound(tree)), key=len, default=""))
        for module in (self.home, *others):
            own = [s for s in module.tree.body if not isinstance(s, Import)]
            imported = names_bound(module.tree) - set(_qualified_names(module.tree))
            complete = set(_qualified_names(module.tree)) <= offered
            unnamed = [s for s in own if not bound_by(s)]
            keeps_the_rest = len(unnamed) <= sum(not bound_by(s) for s in tree.body)
            has_its_imports = imported & used <= names_bound(tree)
            opens_alike = not imported or imported & names_bound(tree)
            if own and complete and keeps_the_rest and has_its_imports and opens_alike:
                return module
        return None

    def _place(self, new: ast.stmt) -> None:
        if isinstance(new, Import) or is_text(new) or _is_placeholder(new):
            return
        for module, scope in self._scopes_for(new):
            if old := counterpart(new, scope, self._node):
                self._replace(module, old, new)
                return
        if bound_by(new):
            owner = self.focus.owner if self.focus and _takes_receiver(new) else None
            self._new.append((new, owner, self._edit(self.home) if owner else None))
        elif ast.dump(new) not in map(ast.dump, self.home.tree.body):
            self.left_out.append(_described(new))

    def _scopes_for(self, new: ast.stmt) -> Iterator[tuple[Module, Scope]]:
        """Yield where a top-level statement may belong, the likeliest first."""
        home, focus = self.home, self.focus
        near: list[Scope] = [
            home.tree,
            *reversed(focus.classes if focus else ()),
            *_scopes(home)[1:],
        ]
        if focus and focus.owner and (_takes_receiver(new) or bound_by(new) == [focus.name]):
            near.insert(0, focus.owner)
        is_function = isinstance(new, Definition)
        yield from ((home, scope) for scope in near if _may_hold(scope, new, self.focus))
        names = bound_by(new)
        if self.confined or len(names) != 1 or not (is_function or _is_shared(new)):
            return
        found = [
            (module, scope)
            for module in self.defining(names[0])
            for scope in _scopes(module)
            if _may_hold(scope, new, self.focus) and counterpart(new, scope, None)
        ]
        if len(found) > 1:
            files = ", ".join(dict.fromkeys(module.name for module, _ in found))
            raise RefusedEdit(
                f"{names[0]} is defined several times ({files}). Give a unified diff."
            )
        yield from found

    def _replace(self, module: Module, old: ast.stmt, new: ast.stmt) -> None:
        if isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef):
            self._merge_class(module, old, new)
        elif not self.confined or old is self._node:
            self._edit(module).replace(old, new)
        elif ast.dump(old) != ast.dump(new):
            self.left_out.append(_described(new))

    def _merge_class(self, module: Module, old: ast.ClassDef, new: ast.ClassDef) -> None:
        if not self.confined:
            self._edit(module).replace_header(old, new)
        for member in new.body:
            if _is_placeholder(member) or not bound_by(member):
                continue
            if current := counterpart(member, old, self._node):
                self._replace(module, current, member)
            else:
                self._new.append((member, old, self._edit(module)))

    def _add_new(self) -> None:
        """Add each new definition to the module whose new code uses it, in the proposal's order."""
        homes: dict[ast.stmt, ModuleEdit] = {}
        edits = self._edits_or_focus()
        used = {edit: edit.used for edit in edits}
        if not self.confined:  # the fix may be a name that the module lacks
            used = {e: used[e] | (names_in(e.module.tree) - e.taken) for e in edits}
        for _ in self._new:  # each pass finds the helpers of the helpers found before
            for new, owner, home in self._new:
                names = set(bound_by(new))
                users = [edit for edit in ([home] if home else edits) if names & used[edit]]
                users = [edit for edit in users if owner or not names & edit.taken]
                # A missing function may be the fault, and only a test's import uses it.
                alone = not any(edit.replaced for edit in edits) and _is_definition(new)
                free = [home] if home else edits if alone else []
                overrides = [] if self.confined else free
                for edit in (users or overrides)[:1]:
                    homes[new] = edit
                    used[edit] |= names_in(new)
        for new, owner, _ in self._new:
            if new in homes:
                homes[new].add(new, owner or homes[new].module.tree, list(homes))
            else:
                self.left_out.append(_described(new))

    def _edit(self, module: Module) -> ModuleEdit:
        return self._edits.setdefault(module.name, ModuleEdit(module, self.proposal.split("\n")))

    def _edits_or_focus(self) -> list[ModuleEdit]:
        return list(self._edits.values()) or [self._edit(self.home)]

    @property
    def _node(self) -> Definition | None:
        return self.focus.node if self.focus else None


def _may_hold(scope: Scope, new: ast.stmt, focus: Function | None) -> bool:
    """Return whether a statement at the proposal's margin may stand for a member of a scope."""
    if isinstance(scope, ast.Module):
        return True
    is_focus = focus is not None and scope is focus.owner and bound_by(new) == [focus.name]
    return is_focus or _takes_receiver(new) or isinstance(new, ast.ClassDef) or _is_shared(new)


def _is_definition(new: ast.stmt) -> bool:
    is_test = any(name.startswith("test") for name in bound_by(new))
    return not is_test and (isinstance(new, Definition) or _is_shared(new))


def _is_shared(new: ast.stmt) -> bool:
    """Return whether a statement is a class or a constant, and not a variable of an example."""
    return isinstance(new, ast.ClassDef) or all(name.isupper() for name in bound_by(new))


def _takes_receiver(new: ast.stmt) -> bool:
    if not isinstance(new, Definition):
        return False
    first = [each.arg for each in (*new.args.posonlyargs, *new.args.args)][:1]
    return first in (["self"], ["cls"]) or "staticmethod" in map(ast.unparse, new.decorator_list)


def _is_placeholder(node: ast.AST) -> bool:
    """Return whether a definition only stands for one that exists: its body is `...`."""
    if not isinstance(node, Definition | ast.ClassDef) or "overload" in names_in(node):
        return False
    return [ast.unparse(s) for s in node.body if not is_text(s)] == ["..."]


def _scopes(module: Module) -> list[Scope]:
    return [module.tree, *_classes(module.tree)]


def _classes(scope: ast.AST) -> Iterator[ast.ClassDef]:
    for statement in statements(scope):
        if isinstance(statement, ast.ClassDef):
            yield statement
            yield from _classes(statement)


def _qualified_names(scope: ast.AST, prefix: str = "") -> Iterator[str]:
    for statement in statements(scope):
        if not isinstance(statement, Import):
            yield from (prefix + name for name in bound_by(statement))
        if isinstance(statement, ast.ClassDef):
            yield from _qualified_names(statement, f"{prefix}{statement.name}.")


def _described(statement: ast.stmt) -> str:
    return ", ".join(bound_by(statement)) or ast.unparse(statement).partition("\n")[0][:60]
