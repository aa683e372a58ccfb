"""What a failed request means: what to tell the user, and whether to try again."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from falsework.models.hosted.endpoint import Endpoint

_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credit)|exceeded your current quota|credit balance"
    r"|billing_hard_limit|quota (is |has been )?exhausted|exhausted.{0,20}quota|usage limits",
    re.IGNORECASE,
)
_FILTER = re.compile(r"content[_ ]?(filter|policy|management)|ResponsibleAI", re.IGNORECASE)
_BAD_KEY = re.compile(r"API[_ ]KEY[_ ](INVALID|not valid|expired)", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|(unknown|invalid) model|does not exist", re.IGNORECASE)
_OVERFLOW = re.compile(r"context[_ ](length|size|window)|prompt is too long", re.IGNORECASE)
_LONGEST_WAIT = 120


@dataclass(frozen=True)
class Failure:
    what: str
    advice: str
    detail: str = ""
    """The server's own words."""
    tries: int = 1
    """How many attempts such a failure is worth."""
    wait: float | None = None
    bad_request: bool = False

    def message(self, endpoint: Endpoint) -> str:
        words = " ".join(endpoint.redact(self.detail).split())
        detail = "".join(filter(str.isprintable, words))[:240]
        quoted = f" ({detail})" if detail else ""
        return f"{endpoint.name} at {endpoint.origin} {self.what}{quoted}. {self.advice}"


FILTERED = Failure(
    "withheld its reply because of a content filter",
    "Reword the description or the code's comments, or use another model.",
)


def from_response(
    endpoint: Endpoint, status: int, headers: Mapping[str, str], body: str
) -> Failure:
    detail = f"HTTP {status}: {_complaint(body)}".removesuffix(": ")
    key = endpoint.provider.key_variables[0]
    wait = _retry_after(headers, body)
    # Google words a limit on requests a minute just as OpenAI words an empty account.
    passing = "retryDelay" in body and "PerDay" not in body
    if status == 402 or (_QUOTA.search(body) and not passing):
        return Failure("has no quota left", "Check the account's plan and billing.", detail)
    if status in (401, 403) or _BAD_KEY.search(body):
        what = "refused the API key" if endpoint.key else "wants an API key"
        return Failure(what, f"Check {key}, and that it may use this model.", detail)
    if status == 429 and wait is not None and wait > _LONGEST_WAIT:
        return Failure("is over its rate limit", f"Try again in {wait:.0f} seconds.", detail)
    if status == 429:
        return Failure("is over its rate limit", "Try again later.", detail, 6, wait)
    if status >= 500 or status in (408, 409):
        wait = wait and min(wait, _LONGEST_WAIT)
        return Failure("keeps failing", "Try again later.", detail, 4, wait)
    if status == 404 or _NO_MODEL.search(body):
        advice = "Check the model's name and the base URL."
        if endpoint.provider.name == "ollama":
            advice = f"Run `ollama pull {endpoint.model}`, or check the base URL."
        return Failure("does not know that model", advice, detail)
    if status >= 400 and _FILTER.search(body):
        return Failure(FILTERED.what, FILTERED.advice, detail)
    if status >= 400:
        advice = "Check the model's name and settings."
        if _OVERFLOW.search(body):
            advice = "Shorten the input, or use a model with a larger context."
        return Failure("refused the request", advice, detail, bad_request=True)
    advice = "Check the base URL, and any proxy or login page on the way."
    return Failure("answered with something other than a model's reply", advice, detail)


def _complaint(body: str) -> str:
    try:
        error = json.loads(body)
    except ValueError:
        return "an HTML page, not JSON" if body.lstrip().startswith("<") else body
    if isinstance(error, dict):
        error = error.get("error", error)
    if isinstance(error, dict) and error.get("message"):
        return str(error["message"]) + (f" [{error['param']}]" if error.get("param") else "")
    return error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    number = r"\d+(?:\.\d+)?"
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(number, when := headers.get("retry-after", "")):
        return float(when)
    if delay := re.search(rf'"retryDelay":\s*"({number})s"', body):
        return float(delay[1])
    try:
        return max(0.0, parsedate_to_datetime(when).timestamp() - time.time())
    except ValueError:
        return None
