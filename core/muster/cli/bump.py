"""`muster bump`."""
