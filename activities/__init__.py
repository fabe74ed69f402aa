"""Retryable wrappers around the domain."""
