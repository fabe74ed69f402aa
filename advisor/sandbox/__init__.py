"""Runs code that a model wrote, locally or at E2B, and trusts nothing that comes back."""
