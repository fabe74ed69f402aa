"""One reader for price files, whoever exported them. `reader.read_prices` is the way in."""
