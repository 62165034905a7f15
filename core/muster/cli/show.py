"""`muster show`."""
