"""The tools that a plan can call, a file each."""
