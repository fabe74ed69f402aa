"""Stored workflow agents: their validation, prompts and memory."""
