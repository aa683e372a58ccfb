import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from falsework.bench.report import read_studies, write_page
from falsework.bench.runs import Exchange
from falsework.core.result import Step
from falsework.core.usage import Usage
from falsework.models.protocol import Message, Reply, Request
from tests.support.stored_runs import job, store

MARKUP = '</script></pre><i id=loose title="\'">{{ 7 * 7 }}&amp;</i><!--'
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("There is no Chromium on PATH. Install it to test the report's page.")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Open the page of some records. It must raise no error, and fetch nothing."""
    page, path = browser.new_page(offline=True), tmp_path / "report.html"
    complaints, fetched = [], []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: fetched.append(request.url))

    def opened(records, **changes):
        write_page(read_studies([store(tmp_path / "run", records, **changes)]), path)
        page.goto(path.as_uri())
        expect(page.locator("#count")).not_to_have_text("Loading…")
        return page

    yield opened
    page.close()
    assert complaints == [] and fetched == [path.as_uri()]


def conversation(text):
    exchange = Exchange(Request((Message("user", f"asked {text}"),), "A1"), Reply(f"said {text}"))
    return {"steps": (Step("S2", True, "Wrote it", f"made {text}"),), "exchanges": (exchange,)}


def test_a_job_shows_its_verdict_diff_streams_and_conversation(show):
    page = show([job(0, False, status="fixed", failure="f(1) gives 2", **conversation("this"))])
    expect(page.locator("#job .badge")).to_have_text("wrong claim")
    expect(page.locator(".removed")).to_have_text("- return x - 1")
    expect(page.locator(".added")).to_have_text("+ return x + 1")
    page.get_by_text("Scaffold S2").click()
    page.get_by_text("Analytic A1").click()
    for text in ("wrong-answer", "f(1) gives 2", "made this", "asked this", "said this"):
        expect(page.get_by_text(text)).to_be_visible()


def test_filters_search_pages_and_arrow_keys_reach_every_job(show):
    page = show([job(n, n % 2 == 0, code=f"answer = {n}") for n in range(240)])
    page.select_option("select[name=ending]", "rejected")
    page.click("#next")
    expect(page.locator("#count")).to_have_text("51–100 of 120 jobs")
    page.locator("#jobs button").first.press("ArrowDown")
    expect(page.locator(".added")).to_have_text("+answer = 103")
    page.fill("#search", "PROBLEM-239")
    expect(page.locator(".added")).to_have_text("+answer = 239")
    page.fill("#search", "problem-238")
    expect(page.locator("#count")).to_have_text("No job matches")


def test_markup_in_any_field_stays_text(show):
    names = ("model", "strategy", "slug", "item_id", "category", "buggy_code", "failure", "verdict")
    fields = dict.fromkeys(names, MARKUP) | conversation(MARKUP)
    page = show([job(0, code=f"{MARKUP}\u202e\ud800", **fields)], dataset=MARKUP)
    expect(page.locator(".added")).to_contain_text(f"{MARKUP}\\u202e")
    expect(page.locator("h2").first).to_have_text(f"{MARKUP}, Python")
    expect(page.locator("#loose")).to_have_count(0)


def test_charts_place_better_arms_further_on_and_leave_an_unknown_cost_out(show):
    unpriced = [job(n, False, model="unpriced", usage=Usage(1, cost=None)) for n in range(4)]
    page = show([*map(job, range(4)), *unpriced])
    good, bad = (dot.bounding_box()["x"] for dot in page.locator(".intervals .dot").all())
    assert good > bad
    cost, time = page.locator(".scatter").all()
    assert (cost.locator(".dot").count(), time.locator(".dot").count()) == (1, 2)
    expect(cost).to_contain_text("cost is unknown: unpriced")


def test_the_page_follows_the_colour_scheme_and_fits_a_phone(show):
    page = show([job(0, False, code=None, error="It refused.", error_kind="model")])
    expect(page.locator("#job")).to_contain_text("It refused.")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 245, 242)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
