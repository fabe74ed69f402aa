"""Prices: their sources, the cache and the checks."""
