"""`muster table`."""
