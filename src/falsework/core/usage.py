"""What models were asked, and what that cost."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    model_seconds: float = 0.0
    cost: float | None = 0.0
    """US dollars, or None for a model without a known price."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.model_seconds + other.model_seconds,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )
