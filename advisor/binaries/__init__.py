"""Programs and servers that the product fetches and runs on this machine."""
