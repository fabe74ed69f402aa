"""Programs, servers and threads that the product runs beside its own work."""
