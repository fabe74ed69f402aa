"""Reads a spreadsheet of invoices, or a statement, into a book."""
