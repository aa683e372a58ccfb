"""Progress on stderr: live steps on a terminal, plain lines anywhere else."""

from contextlib import ExitStack
from typing import Self

from falsework import events
from falsework.cli.terminal import is_terminal, say
from falsework.heartbeat import Heartbeat, in_words

_FIRST_LINE_SECONDS, _SECONDS_BETWEEN_LINES = 3.0, 10.0


class Display:
    """A listener that prints each finished step and notice, and shows what is still running."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._last: dict[str, events.Finished] = {}
        self._live = is_terminal(stderr=True)
        self._announced: set[str] = set()
        self._running: events.Listener = lambda _: None

    def __enter__(self) -> Self:
        if self._live:
            from falsework.cli.live_steps import LiveSteps

            self._running = self._stack.enter_context(LiveSteps())
        else:
            heartbeat = Heartbeat(
                _say_running, first=_FIRST_LINE_SECONDS, every=_SECONDS_BETWEEN_LINES
            )
            self._running = self._stack.enter_context(heartbeat)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def __call__(self, event: events.Event) -> None:
        self._running(event)
        match event:
            case events.Finished(step, text) if self._last.get(step) != event:
                self._last[step] = event
                say("  ", (f"{step:<8} ", "cyan"), text, stderr=True)
            case events.Progress(text, unit=unit) if not self._live and unit != "tokens":
                if text not in self._announced:
                    self._announced.add(text)
                    _say_running(in_words(event))
            case events.Notice(text):
                say(("Note: ", "yellow"), text, stderr=True)


def _say_running(line: str) -> None:
    say(f"  {'...':<8} {line}", stderr=True)
