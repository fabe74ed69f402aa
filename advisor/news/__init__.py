"""News: ingestion, the keyword and vector indexes, and search over both."""
