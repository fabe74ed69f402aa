"""The data that a model's code is given, and the checks on what it gives back."""
