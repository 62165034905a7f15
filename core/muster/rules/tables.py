"""Rules that compare catalogues with tables."""
