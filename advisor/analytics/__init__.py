"""Pure functions on price series. The method is in docs/method.md."""
