"""Deterministic orchestration, and the client that starts and follows it."""
