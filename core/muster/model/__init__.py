"""The file format: its keys, bounds, defaults and their documentation."""
