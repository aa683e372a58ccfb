"""What a request costs: by the price that the user states, or else by genai-prices' table."""

from falsework.config import load_model_settings
from falsework.errors import InputError
from falsework.models.hosted.endpoint import Endpoint

_TOKENS_A_PRICE = 1_000_000


class Prices:
    def __init__(self, endpoint: Endpoint) -> None:
        settings = load_model_settings(endpoint.name)
        self._endpoint = endpoint
        self._input: float | None = settings.get("input_price")
        self._output: float | None = settings.get("output_price")
        if (self._input is None) != (self._output is None):
            raise InputError(
                f"Only half of the price of {endpoint.name} is stated. Set both input_price and "
                "output_price (FALSEWORK_INPUT_PRICE and FALSEWORK_OUTPUT_PRICE)."
            )

    def cost(self, read: int, written: int, cached: int = 0) -> float | None:
        """Return US dollars, or None if unknown. `cached` of the tokens read came from a cache."""
        if self._input is None or self._output is None:
            return _list_price(self._endpoint, read, written, cached)
        return (read * self._input + written * self._output) / _TOKENS_A_PRICE


def _list_price(endpoint: Endpoint, read: int, written: int, cached: int) -> float | None:
    if endpoint.provider.name == "ollama":
        return 0.0 if endpoint.on_this_machine and not endpoint.model.endswith("cloud") else None
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=min(cached, read))
    try:
        price = calc_price(usage, endpoint.model, provider_id=endpoint.provider.name)
    except (LookupError, ValueError):
        return None
    return float(price.total_price)
