"""Measurements of the product against labelled data."""
