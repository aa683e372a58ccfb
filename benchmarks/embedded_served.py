"""The pass rates of `embedded_repair.py` sooner, from a llama-server that takes items together.

    llama-server -m model.gguf --port 8080 -np 16 -kvu -c 16384
    python benchmarks/embedded_served.py forty --arm sr --port 8080 --jobs 8 --out rows.jsonl

Prompts, grammars, seeds and limits are the embedded model's. Batches round differently, so a reply
may differ from the one that a lone request gets. Times and memory mean nothing here.
"""

import argparse
import threading
from collections.abc import Generator
from functools import partial
from typing import Any

import embedded_repair
from ledger import Row, parser, work_through

from falsework.bench.datasets import Item
from falsework.bench.judge import Judge
from falsework.models.embedded.engine import Engine
from falsework.models.embedded.machine import context_size
from falsework.models.embedded.model import EmbeddedModel
from falsework.models.embedded.weights import Report


class ServedEngine(Engine):
    def __init__(self, port: int) -> None:
        self._port, self._key, self._lock = port, "", threading.Lock()
        self._server, self._socket = port, None
        self.context = context_size()

    def stream(self, path: str, body: dict[str, Any]) -> Generator[dict[str, Any], None, None]:
        return super().stream(path, body | {"id_slot": -1})  # whichever slot is free


class ServedModel(EmbeddedModel):
    def __init__(self, source: str, port: int) -> None:
        super().__init__(f"embedded:{source}", source)
        self._port = port

    def _load(self, report: Report) -> Engine:
        return ServedEngine(self._port)


def measure(flags: argparse.Namespace, item: Item) -> Row:
    model = ServedModel(flags.weights, flags.port)
    with Judge("debugbench", "python", flags.data) as judge:
        return embedded_repair.measure(item, flags.arm, model, None, judge)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("items", help="forty, unfixed, or a file of item ids")
    options.add_argument("--arm", choices=("sr", "no-quick"), required=True)
    options.add_argument("--port", type=int, required=True, help="the server's, on 127.0.0.1")
    options.add_argument("--weights", default="HuggingFaceTB/SmolLM3-3B", help="what it serves")
    flags = options.parse_args()
    items = embedded_repair.chosen_items(flags, Judge("debugbench", "python", flags.data))
    rows = work_through({item.id: item for item in items}, partial(measure, flags), flags)
    print(embedded_repair.summary(list(rows.values())).partition("; median")[0])


if __name__ == "__main__":
    main()
