"""Stored agents: their validation, prompts and memory. The API calls one a "workflow"."""
