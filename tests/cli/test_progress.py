import time

from falsework.cli import progress
from falsework.events import Finished, Progress, Started


def test_without_a_terminal_long_work_prints_plain_lines(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0.01)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0.01)
    display, shown = progress.Display(), ""
    display(Progress("Downloading \x1b[2J", 0, 5_000_000))
    display(Progress("Downloading \x1b[2J", 1_000_000, 5_000_000))
    with display:
        display(Started("S2", "Writing a reference"))
        while "Writing a reference" not in shown:
            time.sleep(0.01)
            shown += capsys.readouterr().err
        display(Finished("S2", "Wrote a reference"))
    lines = (shown + capsys.readouterr().err).splitlines()
    assert lines[0] == "  ...      Downloading \\x1b[2J: 0 of 5 MB"
    assert "Downloading" not in "".join(lines[1:])
    assert "  S2       Wrote a reference" in lines
