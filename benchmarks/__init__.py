"""Measurements of speed, and of recovery from faults."""
