"""Whole jobs, each written once for the command line and the editor."""
