"""Recurring analyses: their calendar, their conditions and their notices."""
