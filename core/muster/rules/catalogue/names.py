"""Lints on names."""
