"""The roles, rendering and the gates."""
