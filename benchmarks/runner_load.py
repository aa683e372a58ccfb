"""How near `bench run` comes to the request rate that a model allows, and how its memory grows.

The model is a loopback server that hands the code back with one line changed. Each run is ended
when its judging begins, unless --judge is given. Memory is that of the largest process.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

IN_FLIGHT = 64
ONE_REQUEST_EACH = ("base", "cot", "sr", "sr-no-scaffold", "sr-no-analysis")


class Echo:
    def __init__(self, latency: float) -> None:
        self.latency = latency
        self.answered = 0
        self.first = self.last = 0.0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.findall(rb"(?i)content-length: *(\d+)", head)[0]
                request = await reader.readexactly(int(length))
                self.first = self.first or time.monotonic()
                await asyncio.sleep(self.latency)
                writer.write(_response(json.loads(request)))
                self.answered, self.last = self.answered + 1, time.monotonic()
        writer.close()


def _response(request: dict[str, list[dict[str, str]]]) -> bytes:
    asked = request["messages"][-1]["content"]
    text = asked[asked.find("```python") : asked.rfind("```") + 3]
    text = "return +".join(text.rsplit("return ", 1))
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    usage = {"prompt_tokens": len(asked) // 4, "completion_tokens": len(text) // 4}
    reply = {"id": "1", "object": "chat.completion", "created": 1, "model": request["model"]}
    reply["choices"] = [choice | {"finish_reason": "stop"}]
    reply["usage"] = usage | {"total_tokens": sum(usage.values())}
    body = json.dumps(reply).encode()
    head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return head.encode() + b"\r\n\r\n" + body


def _peak_megabytes(words: list[str], judge: bool) -> float:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "falsework", "bench", "run", *words, "--out", out]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        for line in process.stderr or ():
            if line.startswith(b"Error"):
                sys.exit(line.decode())
            if line.startswith(b"Judging") and not judge:
                process.terminate()
                break
        peak = os.wait4(process.pid, 0)[2].ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


async def _measure(
    options: argparse.Namespace, latency: float, models: int, strategies: int
) -> tuple[Echo, float]:
    echo = Echo(latency)
    async with await asyncio.start_server(echo.serve, "127.0.0.1", backlog=512) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        words = ["debugbench", "--data", str(options.data), "--limit", str(options.items)]
        words += ["--base-url", url, "--concurrency", str(IN_FLIGHT)]
        words += [f"--model=openai:{name}" for name in ("gpt-4o", "gpt-4.1-mini")[:models]]
        words += [f"--strategy={name}" for name in ONE_REQUEST_EACH[:strategies]]
        peak = await asyncio.to_thread(_peak_megabytes, words, options.judge)
    if echo.answered != options.items * models * strategies:
        sys.exit(f"The run made {echo.answered} requests, which is not one for each job.")
    return echo, peak


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a copy of DebugBench")
    parser.add_argument("--items", type=int, default=1400)
    parser.add_argument("--judge", action="store_true", help="measure memory through judging too")
    parser.add_argument("--rate-only", action="store_true")
    options = parser.parse_args()

    echo, small = await _measure(options, latency=1.0, models=1, strategies=1)
    rate = echo.answered / (echo.last - echo.first)
    print(
        f"{echo.answered:,} jobs, 1 s latency, {IN_FLIGHT} in flight: {rate:.1f} requests a second "
        f"from the first request to the last reply, {rate / IN_FLIGHT:.1%} of the possible"
    )
    if not options.rate_only:
        more, large = await _measure(options, latency=0.1, models=2, strategies=5)
        print(
            f"Peak memory: {small:.0f} MB for {echo.answered:,} jobs, {large:.0f} MB for "
            f"{more.answered:,} ({large / small:.2f} times)"
        )


if __name__ == "__main__":
    asyncio.run(main())
