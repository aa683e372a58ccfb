"""Decide which of the things that two calls did make them differ."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from falsework.core.behaviour import Behaviour
from falsework.core.result import Aspect
from falsework.core.task import Answers
from falsework.core.values import Args, Value
from falsework.intake.stated_effects import StatedEffects
from falsework.workspace import answers

_DELIBERATE = re.compile(r"\b(?:raise|throw)\b")
_FIXED_COUNT = re.compile(r"values to unpack \(expected \d")


@dataclass(frozen=True)
class Rules:
    """What is known of the function before any call. By default, everything counts."""

    stated: StatedEffects | None = None
    """What the description and the tests speak of. With it, the old version is a reference."""
    old_rows: Mapping[int, str] = field(default_factory=dict)
    """The old version's lines by number, to tell a refusal from a crash."""
    new_rows: Mapping[int, str] = field(default_factory=dict)

    def turns_down(self, new: Behaviour) -> bool:
        """Return whether the new version raised on purpose, or unpacks a fixed number of items."""
        row = self.new_rows.get(new.line or 0)
        if new.ending != "raised" or row is None:
            return False
        return bool(_DELIBERATE.search(row) or _FIXED_COUNT.search(new.error))

    def is_refusal(self, old: Behaviour) -> bool:
        """Return whether the old version raised on purpose."""
        row = self.old_rows.get(old.line or 0, "")
        return old.ending == "raised" and bool(_DELIBERATE.search(row))

    def counts(self, old: Behaviour) -> bool:
        """Return whether the old version's outcome is one to hold the new version to."""
        if old.ending != "raised" or self.stated is None:
            return old.ending in ("returned", "raised")
        named = exception_of(old) in self.stated.exceptions
        return named or (self.stated.raises and self.is_refusal(old))

    def same_exception(self, old: Behaviour, new: Behaviour) -> bool:
        if self.stated is None or new.ending != "raised":
            return (old.ending, old.error) == (new.ending, new.error)
        is_named = exception_of(old) in self.stated.exceptions
        return not is_named or exception_of(old) == exception_of(new)


@dataclass
class Habits:
    """What the old version has been seen to do, which shows what its result is."""

    returns: bool = False
    prints: bool = False
    changes_arguments: bool = False

    def note(self, args: Args, old: Behaviour) -> None:
        if old.returned:
            self.returns |= old.value is not None
            self.prints |= bool(old.printed)
            self.changes_arguments |= _changes(args, old)

    def effects_that_count(self, rules: Rules) -> list[Aspect]:
        """Return the effects that are the function's result, or that the user speaks of."""
        stated = rules.stated
        if stated is None:
            return ["printed", "arguments", "receiver", "files"]
        works_by_effect = not self.returns
        only_state = works_by_effect and not self.prints
        counted: dict[Aspect, bool] = {
            "printed": self.prints and (works_by_effect or stated.prints),
            "arguments": only_state
            or (works_by_effect and self.changes_arguments)
            or (stated.keeps_arguments and not self.changes_arguments),
            "receiver": only_state,
            "files": works_by_effect,
        }
        return [aspect for aspect, counts in counted.items() if counts]


def seen(outcome: Behaviour, aspect: Aspect) -> Value:
    """Return one aspect of a behaviour, as plain data."""
    match aspect:
        case "value":
            return outcome.value
        case "exception":
            return exception_of(outcome) if outcome.ending == "raised" else outcome.value
        case "printed":
            return "".join(f"{row.rstrip()}\n" for row in outcome.printed.rstrip().splitlines())
        case "arguments":
            return list(outcome.arguments or ())
        case "receiver":
            fields = outcome.receiver if isinstance(outcome.receiver, dict) else {}
            return {name: value for name, value in fields.items() if not name.startswith("_")}
        case "files":
            return {name: text.rstrip() for name, text in outcome.files}


def same_effect(old: Behaviour, new: Behaviour, aspect: Aspect) -> bool:
    one, other = seen(old, aspect), seen(new, aspect)
    if aspect == "receiver":  # another author's object has fields of its own
        shared = one.keys() & other.keys()
        one, other = ({name: side[name] for name in shared} for side in (one, other))
    if aspect == "arguments" and None in (old.arguments, new.arguments):
        return True  # they were too large to report
    return answers.match(one, other, Answers()) == "same"


def exception_of(outcome: Behaviour) -> str:
    """Return the bare name of the exception's class."""
    name = re.split(r"(?<!:):(?!:)", outcome.error, maxsplit=1)[0]
    return re.split(r"\.|::| ", name.strip())[-1]


def _changes(args: Args, outcome: Behaviour) -> bool:
    after = outcome.arguments
    return after is not None and answers.match(args, after[: len(args)], Answers()) != "same"
