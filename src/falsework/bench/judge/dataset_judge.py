"""The judge of one dataset in one language."""

import threading
from pathlib import Path
from typing import Self

from falsework.bench.datasets import Item, load
from falsework.bench.judge.compiled import SUBMIT
from falsework.bench.judge.examiners import Examiner, examiner
from falsework.bench.judge.repeats import Repeats
from falsework.bench.judge.suites import SuiteError
from falsework.bench.judge.verdicts import Judgement, uncompiled
from falsework.errors import InputError
from falsework.languages import language_named
from falsework.sandbox import Sandbox


class Judge:
    """Judges programs for one dataset in one language.

    Any number of threads may judge at once. A problem's tests are built when first needed.
    """

    def __init__(
        self,
        dataset: str,
        language: str,
        data: Path | None,
        seed: int = 0,
        *,
        confined: bool = True,
    ) -> None:
        self._language = language_named(language)
        self._items: dict[str, Item] = {}
        for item in load(dataset, language, data):
            self._items.setdefault(item.slug, item)
        self._dataset, self._seed = dataset, seed
        self._locks = {slug: threading.Lock() for slug in self._items}
        self._examiners: dict[str, Examiner | str] = {}
        self._repeats = Repeats()
        self._sandbox = Sandbox(confined)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sandbox.close()

    def require(self, slug: str) -> None:
        """Raise `InputError` unless the dataset has this problem."""
        if slug not in self._items:
            raise InputError(
                f"{self._dataset} has no {self._language.title} problem {slug[:80]!r}."
            )

    def examiner(self, slug: str) -> Examiner:
        """Return this problem's examiner. Raise `SuiteError` if its tests cannot be built."""
        self.require(slug)
        with self._locks[slug]:
            if slug not in self._examiners:
                try:
                    self._examiners[slug] = examiner(self._items[slug], self._sandbox, self._seed)
                except (SuiteError, InputError) as error:
                    self._examiners[slug] = str(error)  # another try would end the same
            found = self._examiners[slug]
        if isinstance(found, str):
            raise SuiteError(found)
        return found

    def judge(self, slug: str, code: str) -> Judgement:
        """Return the verdict on a program, which is `judge-error` if the judge itself fails.

        Only an unknown slug raises.
        """
        self.require(slug)
        try:
            tests = self.examiner(slug)
            if self._language.name in SUBMIT:  # only its compiler can refuse it
                return self._repeats.judgement(slug, code, tests.examine)
            if diagnostic := self._language.diagnose(code):
                return uncompiled(tests.suite.version, diagnostic.message, diagnostic.line)
            return tests.examine(code)
        except Exception as error:  # one broken problem must not end a run of thousands
            return Judgement("judge-error", error=f"{type(error).__name__}: {error}")
