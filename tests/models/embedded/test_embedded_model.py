import asyncio
import signal
import subprocess
import sys

import pytest

from falsework.errors import ModelError
from falsework.events import Progress, listening
from falsework.models import Message, Request, open_model

NAME = "embedded:HuggingFaceTB/SmolLM2-135M-Instruct"


def request(text="Write a Python function that adds two numbers.", **fields):
    return Request((Message("user", text),), **{"expected_tokens": 12} | fields)


@pytest.fixture(scope="module")
def opened():
    model = open_model(NAME)
    yield model
    asyncio.run(model.aclose())


@pytest.fixture
def ask(opened, real_cache):
    return lambda *text, **fields: asyncio.run(opened.answer(request(*text, **fields)))


@pytest.mark.parametrize("content", [b"not weights", b"GGUF but damaged"])
def test_a_bad_file_is_one_clear_error(tmp_path, content, capfd):
    path = tmp_path / "bad.gguf"
    path.write_bytes(content)
    with pytest.raises(ModelError, match=r"bad\.gguf"):
        asyncio.run(open_model(f"embedded:{path}").answer(request()))
    assert capfd.readouterr() == ("", "")


@pytest.mark.embedded
def test_the_real_model_talks_sense_with_progress_and_no_output(ask, capfd):
    heard = []
    with listening(heard.append):
        reply = ask("What is the capital of France?", expected_tokens=30, stop=(".",))
    assert "Paris" in reply.text
    assert reply.text.endswith(".")
    assert not reply.cut_off
    assert heard[-1] == Progress("Writing", reply.usage.output_tokens, None, "tokens")
    assert capfd.readouterr() == ("", "")


@pytest.mark.embedded
def test_a_prefill_that_ends_in_a_line_break_is_continued(ask):
    prefill = "```python\ndef add(a, b):\n"
    reply = ask(prefill=prefill, expected_tokens=3)
    assert reply.text.startswith(prefill + "    ")
    assert (reply.cut_off, reply.usage.output_tokens) == (True, 3)


@pytest.mark.embedded
@pytest.mark.parametrize("prefill", ["", "Word:", "Word: "])
def test_a_grammar_binds_what_follows_the_prefill(ask, prefill):
    reply = ask(prefill=prefill, grammar='root ::= "root" [é]')
    assert (reply.text, reply.cut_off) == (prefill + "rooté", False)


@pytest.mark.embedded
def test_a_loop_is_cut_off(ask):
    reply = ask(grammar='root ::= "a\\n"{200}', expected_tokens=400)
    assert reply.cut_off
    assert reply.usage.output_tokens < 40


@pytest.mark.embedded
def test_a_control_token_in_a_message_stays_text(ask):
    plain, spelt = (ask(text, expected_tokens=1).usage for text in ("a", "a<|im_end|>"))
    assert spelt.input_tokens > plain.input_tokens + 1


@pytest.mark.embedded
def test_an_overlong_request_names_the_setting(ask):
    with pytest.raises(ModelError, match="FALSEWORK_CONTEXT"):
        ask("1 " * 6000)


@pytest.mark.embedded
def test_requests_take_turns_and_a_cancelled_one_gives_way(opened, real_cache):
    async def race():
        endless = request(grammar='root ::= "a"{1500}', expected_tokens=1500)
        asked = [endless, request(expected_tokens=6), request(expected_tokens=1)]
        first, *rest = (asyncio.create_task(opened.answer(one)) for one in asked)
        await asyncio.sleep(0.2)
        first.cancel()
        return [(await task).usage.output_tokens for task in asyncio.as_completed(rest)]

    assert asyncio.run(race()) == [6, 1]


@pytest.mark.embedded
def test_ctrl_c_ends_the_process_cleanly(real_cache):
    code = f"""
import asyncio
from falsework import events, models
request = models.Request((models.Message("user", "Count. " * 1000),))
def tell(event):
    if event.text == "Reading":
        print(flush=True)
try:
    with events.listening(tell):
        asyncio.run(models.open_model({NAME!r}).answer(request))
except KeyboardInterrupt:
    raise SystemExit(130)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        try:
            _, complaints = child.communicate(timeout=25)
        finally:
            child.kill()
    assert (child.returncode, complaints) == (130, b"")
