"""The data that travels between the parts."""
