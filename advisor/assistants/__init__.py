"""Assistants: their validation, prompts and memory. The wire calls one a "workflow"."""
