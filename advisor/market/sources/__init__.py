"""The services that prices are fetched from, a file each."""
