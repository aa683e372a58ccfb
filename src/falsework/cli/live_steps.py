"""Rows on a terminal for the steps that are running, each with a spinner and its time."""

from typing import Self

from rich import progress
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from falsework import events
from falsework.cli.terminal import console, inert

_AMOUNT = ""
"""The key of the row that shows a download or the tokens of a reply."""


class LiveSteps:
    def __init__(self) -> None:
        self._live = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            _Amount(),
            progress.TimeElapsedColumn(),
            console=console(stderr=True),
            transient=True,
            refresh_per_second=4,  # the embedded model wants the cores
            redirect_stdout=False,
        )
        self._rows: dict[str, progress.TaskID] = {}
        self._amount_text = ""

    def __enter__(self) -> Self:
        self._live.start()
        self._live.console.show_cursor()  # a run that is killed could not bring it back
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Started(step, text):
                self._end(step)
                self._rows[step] = self._live.add_task(f"{step:<8} {inert(text)}", total=None)
            case events.Finished(step):
                self._end(step, _AMOUNT)
            case events.Progress():
                self._advance(event)

    def _end(self, *steps: str) -> None:
        for step in steps:
            if step in self._rows:
                self._live.remove_task(self._rows.pop(step))

    def _advance(self, event: events.Progress) -> None:
        if self._amount_text != event.text or _AMOUNT not in self._rows:
            self._end(_AMOUNT)
            self._amount_text = event.text
            self._rows[_AMOUNT] = self._live.add_task(f"    {inert(event.text)}", total=event.total)
        row = self._rows[_AMOUNT]
        self._live.update(row, completed=event.done, total=event.total, unit=event.unit)


class _Amount(progress.ProgressColumn):
    """A bar for a download, a count for tokens, and nothing for a step."""

    def render(self, task: progress.Task) -> RenderableType:
        unit = task.fields.get("unit")
        if unit is None:
            return Text()
        if unit == "tokens" or not task.total:
            return Text(f"{task.completed:,.0f} {unit}", "dim")
        row = Table.grid(padding=(0, 1))
        size = progress.DownloadColumn() if unit == "bytes" else progress.MofNCompleteColumn()
        row.add_row(progress.BarColumn(24).render(task), size.render(task))
        return row
