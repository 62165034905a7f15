"""Lints on copies that have drifted apart."""
