"""What a call cost, by the price list that genai-prices ships. Nothing is downloaded."""

import genai_prices

from advisor.domain.analysis import Usage


def usage_of(
    vendor: str, model: str, *, read: int, written: int, cache_read: int = 0, cache_written: int = 0
) -> Usage:
    """`read` includes the cached tokens. A model with no known price costs 0."""
    try:
        tokens = genai_prices.Usage(
            input_tokens=read,
            output_tokens=written,
            cache_read_tokens=cache_read,
            cache_write_tokens=cache_written,
        )
        cost = float(genai_prices.calc_price(tokens, model, provider_id=vendor).total_price)
    except (LookupError, ValueError):
        cost = 0
    return Usage(model_calls=1, input_tokens=read, output_tokens=written, cost_usd=cost)
