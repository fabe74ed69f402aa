"""The roles that need no language model."""
