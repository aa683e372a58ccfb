"""The model as one job sees it."""

from falsework.bench.runner.cores import Seat
from falsework.bench.runner.gate import Gate, StoppedError
from falsework.bench.runner.orders import Ledger, WorkOrder
from falsework.bench.runner.stopwatch import Stopwatch
from falsework.bench.runs import Exchange
from falsework.errors import ModelError
from falsework.models import Reply, Request


class Replaying:
    """Answers from the store what was paid for before, and stores each new answer at once."""

    def __init__(
        self, gate: Gate, order: WorkOrder, ledger: Ledger, seat: Seat, stopwatch: Stopwatch
    ) -> None:
        self.name = gate.model.name
        self.local = gate.model.local
        self.profile = gate.model.profile
        self.context = gate.model.context
        self.exchanges: list[Exchange] = []
        self.unused = list(order.paid)
        self.error: ModelError | None = None
        """A strategy may carry on after one, but its result is then not the method's."""
        self._gate = gate
        self._job = order.job
        self._ledger = ledger
        self._seat = seat
        self._stopwatch = stopwatch

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._gate.model.price(input_tokens, output_tokens)

    async def answer(self, request: Request) -> Reply:
        return await self._stopwatch.charge(self._reply(request), lambda r: r.usage.model_seconds)

    async def aclose(self) -> None:
        """Other jobs share the model."""

    async def _reply(self, request: Request) -> Reply:
        exchange = next((paid for paid in self.unused if paid.request == request), None)
        if exchange:
            self.unused.remove(exchange)
        else:
            with self._seat.asking():
                exchange = await self._ask(request)
        self.exchanges.append(exchange)
        return exchange.reply

    async def _ask(self, request: Request) -> Exchange:
        try:
            exchange = await self._gate.ask(request)
        except ModelError as error:
            self.error = error
            raise
        await self._ledger.note(self._job, exchange)
        if exchange.request != request:
            raise StoppedError
        return exchange
