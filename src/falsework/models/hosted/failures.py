"""What a failed request means: what to tell the user, and whether to try again."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any

from falsework.errors import ModelError, UnreachableError
from falsework.models.hosted.endpoint import Endpoint
from falsework.models.hosted.quirks import NEEDED_VERSION, NO_SYSTEM_ROLE

_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credit)|exceeded your current quota|credit[_ ]balance"
    r"|credits are depleted|billing_(hard_limit|not_active)|spend(ing)?[_ ](limit|cap)"
    r"|quota (is |has been )?exhausted|exhausted.{0,20}(?<!check )quota|usage[_ ]limit",
    re.IGNORECASE,
)
_FILTER = re.compile(r"content[_ ]?(filter|policy|management)|ResponsibleAI", re.IGNORECASE)
_BAD_KEY = re.compile(r"API[_ ]KEY[_ ](INVALID|not valid|expired)", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|(unknown|invalid) model|does not exist", re.IGNORECASE)
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|prompt is too long|input token count", re.IGNORECASE
)
_NUMBER = r"\d+(?:\.\d+)?"
_SPAN = re.compile(rf"({_NUMBER}) ?(ms|h|m|s)")
_DELAY = re.compile(rf'(?:"retryDelay":\s*"|try again in |retry after )((?:{_SPAN.pattern})+)')
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_LONGEST_WAIT = 120


@dataclass(frozen=True)
class ProviderFailure:
    """One failed attempt. `what` follows the model's name in the message, and `advice` ends it."""

    what: str
    advice: str
    detail: str = ""
    """The server's own words."""
    tries: int = 1
    """How many attempts such a failure is worth."""
    wait: float | None = None
    bad_request: bool = False
    permanent: bool = False
    unreachable: bool = False
    empty: bool = False
    """The model ran and gave no text. Sampling anew may help, and the attempt was billed."""
    read: int = 0
    written: int = 0

    def error(self, endpoint: Endpoint) -> ModelError:
        words = " ".join(endpoint.redact(self.detail).split())
        detail = "".join(filter(str.isprintable, words))[:240]
        quoted = f" ({detail})" if detail else ""
        message = f"{endpoint.name} at {endpoint.origin} {self.what}{quoted}. {self.advice}"
        kind = UnreachableError if self.unreachable else ModelError
        return kind(message, permanent=self.permanent)


FILTERED = ProviderFailure(
    "withheld its reply because of a content filter",
    "Reword the description or the code's comments, or use another model.",
)
EMPTY = ProviderFailure(
    "keeps sending replies without content",
    "A content filter may have withheld them. Try again, or use another model.",
    tries=3,
    empty=True,
)
RECITED = replace(
    EMPTY,
    what="keeps withholding its reply as a recitation of published text",
    advice="Its content filter takes well-known solutions for copies. Use another model.",
)


def from_response(
    endpoint: Endpoint, status: int, headers: Mapping[str, str], body: str
) -> ProviderFailure:
    """Classify an HTTP response that holds no reply."""
    if status < 400:
        status = status_inside(body) or status
    failure = (
        _account_failure(endpoint, status, body)
        or _transient_failure(status, headers, body)
        or _model_failure(endpoint, status, body)
        or _request_failure(status, body)
    )
    return replace(failure, detail=f"HTTP {status}: {_complaint(body)}".removesuffix(": "))


def status_inside(body: str) -> int | None:
    """Return the HTTP status of an error that a gateway has put into a successful response.

    OpenRouter sends its 200 before the provider behind it has answered.
    """
    code = str(_error_inside(body).get("code"))
    return int(code) if re.fullmatch(r"[45]\d\d", code) else None


def _error_inside(body: str) -> dict[str, Any]:
    """Return the `error` object of a response or of its first choice, or an empty one."""
    try:
        response = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    match response:
        case {"error": dict(error)} | {"choices": [{"error": dict(error)}, *_]}:
            return error
    return {}


def _account_failure(endpoint: Endpoint, status: int, body: str) -> ProviderFailure | None:
    key = endpoint.provider.key_variables[0]
    # Google words a limit on requests a minute just as OpenAI words an empty account.
    passing = ("retryDelay" in body or "PerMinute" in body) and "PerDay" not in body
    if status == 402 or (_QUOTA.search(body) and not passing):
        what, advice = "has no quota left", "Check the account's plan and billing."
    elif status == 401 or _BAD_KEY.search(body) or (status == 403 and not endpoint.key):
        what = "refused the API key" if endpoint.key else "wants an API key"
        advice = f"Check {key}, and that it may use this model."
    elif status == 403 or (status == 400 and "FAILED_PRECONDITION" in body):
        what = "denied access"
        advice = f"Check that the API key in {key} may use this model from this network and region."
    else:
        return None
    return ProviderFailure(what, advice, permanent=True)


def _transient_failure(
    status: int, headers: Mapping[str, str], body: str
) -> ProviderFailure | None:
    wait = _retry_after(headers, body)
    if status == 429 and "Request too large" in body:
        advice = "Shorten the input, or raise the account's limit on tokens a minute."
        return ProviderFailure("has a rate limit that this one request exceeds", advice)
    if status == 429 and wait is not None and wait > _LONGEST_WAIT:
        return ProviderFailure("is over its rate limit", f"Try again in {wait:.0f} seconds.")
    if status == 429:
        failure = ProviderFailure("is over its rate limit", "Try again later.", tries=6, wait=wait)
    elif NO_SYSTEM_ROLE.search(body):  # llama.cpp reports a chat template's refusal as a 500
        return None
    elif status >= 500 or status in (408, 409):
        wait = wait and min(wait, _LONGEST_WAIT)
        failure = ProviderFailure("keeps failing", "Try again later.", tries=4, wait=wait)
    else:
        return None
    return replace(failure, tries=1) if headers.get("x-should-retry") == "false" else failure


def _model_failure(endpoint: Endpoint, status: int, body: str) -> ProviderFailure | None:
    if needed := NEEDED_VERSION.search(body):
        advice = f"Set OPENAI_API_VERSION to {needed[1]}, or end the endpoint in /openai/v1."
        return ProviderFailure(
            "needs a newer API version", advice, bad_request=True, permanent=True
        )
    if status != 404 and not _NO_MODEL.search(body):
        return None
    advice = {
        "ollama": f"Run `ollama pull {endpoint.model}`, or check the base URL.",
        "azure": "Check the deployment's name, the endpoint and the API version.",
    }.get(endpoint.provider.name, "Check the model's name and the base URL.")
    return ProviderFailure("does not know that model", advice, permanent=True)


def _request_failure(status: int, body: str) -> ProviderFailure:
    if status < 400 and _error_inside(body):
        return ProviderFailure("reported an error", "Try again, or use another model.")
    if status < 400:
        advice = "Check the base URL, and any proxy or login page on the way."
        return ProviderFailure("answered with something other than a model's reply", advice)
    if _FILTER.search(body):
        return FILTERED
    advice = "Check the model's name and settings."
    if status == 413 or _OVERFLOW.search(body):
        advice = "Shorten the input, or use a model with a larger context."
    return ProviderFailure("refused the request", advice, bad_request=True)


def _complaint(body: str) -> str:
    """Return the server's own message from the body of an error."""
    try:
        error = _error_inside(body) or json.loads(body)
    except (ValueError, RecursionError):
        return "an HTML page, not JSON" if body.lstrip().startswith("<") else body
    if isinstance(error, list) and len(error) == 1:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error", error)
    if isinstance(error, dict) and error.get("message"):
        return str(error["message"]) + (f" [{error['param']}]" if error.get("param") else "")
    return error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    """Return the seconds that the server asks us to wait, if it says."""
    if re.fullmatch(_NUMBER, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(_NUMBER, when := headers.get("retry-after", "")):
        return float(when)
    if delay := _DELAY.search(body):
        return sum(float(count) * _SECONDS[unit] for count, unit in _SPAN.findall(delay[1]))
    try:
        return max(0.0, parsedate_to_datetime(when).timestamp() - time.time())
    except ValueError:
        return None
