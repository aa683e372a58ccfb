"""Send a run's events to the client as progress, which also keeps it from timing out."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

from mcp.server.mcpserver import Context

from falsework.events import Event, Finished, Notice, Progress, Started, listening
from falsework.heartbeat import Heartbeat, in_words

_SECONDS_BETWEEN_REPORTS = 2.0


@asynccontextmanager
async def reporting(context: Context[Any, Any]) -> AsyncIterator[None]:
    """Report each step of this block, and what it is doing whenever it is silent for a while."""
    loop = asyncio.get_running_loop()
    messages: asyncio.Queue[str | None] = asyncio.Queue()
    announced: set[str] = set()

    def post(message: str | None) -> None:
        loop.call_soon_threadsafe(messages.put_nowait, message)

    def hear(event: Event) -> None:
        if isinstance(event, Started | Finished | Notice):
            post(event.text)
        elif isinstance(event, Progress) and event.text not in announced:
            announced.add(event.text)
            post(in_words(event))

    async def send() -> None:
        for number in count(1):
            message = await messages.get()
            if message is None:
                return
            await context.report_progress(number, message=message.encode(errors="replace").decode())

    sender = asyncio.create_task(send())
    heartbeat = Heartbeat(post, first=_SECONDS_BETWEEN_REPORTS, every=_SECONDS_BETWEEN_REPORTS)
    try:
        with heartbeat, listening(heartbeat), listening(hear):
            yield
        post(None)
        await sender  # no progress may follow the result
    finally:
        sender.cancel()
