"""Keep what a run reports as it goes: its steps and its warnings."""

from falsework.core.result import Step
from falsework.events import Event, Finished, Notice

PAPER_STEPS = ("S1", "S2", "S3", "A1", "I1", "I2", "I3")
_OPENING_STEPS = ("reproduce", "locate")


class Journal:
    def __init__(self) -> None:
        self._finished: dict[str, list[Finished]] = {}
        self._warnings: dict[str, None] = {}

    def __call__(self, event: Event) -> None:
        match event:
            case Notice(text):
                self._warnings[text] = None
            case Finished(step):
                earlier = self._finished.setdefault(step, [])
                if event not in earlier[-1:]:
                    earlier.append(event)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._warnings)

    def steps(self) -> tuple[Step, ...]:
        """One entry for each step, with every round's output. A method that has any of the
        paper's steps lists all seven."""
        paper = PAPER_STEPS if self._finished.keys() & PAPER_STEPS else ()
        opening = [name for name in _OPENING_STEPS if name in self._finished]
        return tuple(map(self._step, dict.fromkeys((*opening, *paper, *self._finished))))

    def _step(self, name: str) -> Step:
        rounds = self._finished.get(name)
        if not rounds:
            return Step(name, ran=False, summary="Not run")
        outputs = (
            f"{event.text}\n{event.output}".strip() if len(rounds) > 1 else event.output
            for event in rounds
        )
        return Step(name, ran=True, summary=rounds[-1].text, output="\n\n".join(outputs))
