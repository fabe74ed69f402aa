"""The sums on a book of amounts in foreign currency."""
