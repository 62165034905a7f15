"""Rules that work on models and report paths."""
