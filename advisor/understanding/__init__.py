"""From a message to a typed query."""
