"""What a quantisation costs in fixes: the model's likeliest edit on bugs that one line mends.

    python benchmarks/quantisation.py --weights FOLDER_OR_GGUF --out q4.jsonl
    python benchmarks/quantisation.py --weights FOLDER --eight-bits q8.gguf --out q8.jsonl

Only the first request is answered, at temperature 0, and quick repairs are off. So two runs differ
by their weights alone. The items come from a sample of 100, seed 3.
"""

from functools import cache, partial
from pathlib import Path

import embedded_repair
from gguf import GGMLQuantizationType
from ledger import Row, parser, work_through

from falsework.bench.datasets import Item, load
from falsework.bench.judge import Judge
from falsework.bench.runner.choose_items import choose
from falsework.models import Model, Reply, Request, open_model
from falsework.models.embedded.convert import convert
from falsework.text.diff import changed_lines

opened = cache(open_model)


class FirstReplyOnly:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.first: Reply | None = None

    def __getattr__(self, name: str) -> object:
        return getattr(self._model, name)

    async def answer(self, request: Request) -> Reply:
        if self.first:
            return Reply("")
        self.first = await self._model.answer(request)
        return self.first


def measure(weights: str, data: Path | None, item: Item) -> Row:
    model = FirstReplyOnly(opened(f"embedded:{weights}"))
    with Judge("debugbench", "python", data) as judge:
        row = embedded_repair.measure(item, "no-quick", model, None, judge)
    return row | {"reply": model.first and model.first.text}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--weights", required=True, help="what follows `embedded:`")
    options.add_argument("--eight-bits", type=Path, help="convert the folder to this Q8_0 file")
    options.add_argument("--items", type=int, default=20)
    options.set_defaults(jobs=1)
    flags = options.parse_args()
    if flags.eight_bits and not flags.eight_bits.exists():
        convert(Path(flags.weights), flags.eight_bits, lambda *_: None, GGMLQuantizationType.Q8_0)
    sample = choose(list(load("debugbench", "python", flags.data)), [], 100, seed=3)
    one_line = [item for item in sample if changed_lines(item.buggy_code, item.solution) == 1]
    items = {item.id: item for item in choose(one_line, [], flags.items, seed=3)}
    weights = str(flags.eight_bits or flags.weights)
    rows = work_through(items, partial(measure, weights, flags.data), flags)
    print(embedded_repair.summary(list(rows.values())))


if __name__ == "__main__":
    main()
