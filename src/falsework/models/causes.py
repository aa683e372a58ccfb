"""Unwrap exceptions: HTTP clients wrap the one that says what happened in several others."""


def causes(error: BaseException) -> list[BaseException]:
    """Return `error` and the exceptions that led to it, the earliest last."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain
