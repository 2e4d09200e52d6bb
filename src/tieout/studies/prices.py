"""What tokens cost, by the price list that comes with genai-prices. Nothing is fetched."""

from __future__ import annotations

import re

import genai_prices

_HOSTED = re.compile(r"(?P<provider>[a-z]+)(?:-chat|-responses)?[:/](?P<model>[^@]+)")
_UNLISTED = ("cmd", "ollama", "vllm", "sglang", "hf", "mockllm")  # what they cost is not the provider's price


def cost_of(name: str, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float | None:
    """US dollars for one call, or None. `cached_tokens` are those of the input that the provider had stored."""
    found = _HOSTED.fullmatch(name)
    if not found or found["provider"] in _UNLISTED:
        return None
    usage = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=cached_tokens)
    try:
        return float(genai_prices.calc_price(usage, found["model"], provider_id=found["provider"]).total_price)
    except (LookupError, ValueError):
        return None
