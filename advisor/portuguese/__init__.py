"""Reading and printing numbers, dates and names."""
