"""The record of every analysis and the data that it used."""
