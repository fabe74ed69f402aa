"""Dated events, such as elections and the meetings of central banks."""
