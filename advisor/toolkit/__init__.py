"""What tools work with: their declaration, the workbench, windows, wording and charts."""
