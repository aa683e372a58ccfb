"""Clients wrap the error that says what happened in several of their own."""


def causes(error: BaseException) -> list[BaseException]:
    """`error`, then what led to it, down to the first."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain
