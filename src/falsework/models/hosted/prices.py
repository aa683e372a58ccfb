"""List prices, from the table that ships with genai-prices."""

from falsework.models.hosted.endpoint import Endpoint


def list_price(endpoint: Endpoint, read: int, written: int, cached: int = 0) -> float | None:
    """Return US dollars, or None if unknown. `cached` of the tokens read came from a cache."""
    if endpoint.provider.name == "ollama":
        return 0.0 if endpoint.on_this_machine and not endpoint.model.endswith("cloud") else None
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=min(cached, read))
    try:
        price = calc_price(usage, endpoint.model, provider_id=endpoint.provider.name)
    except (LookupError, ValueError):
        return None
    return float(price.total_price)
