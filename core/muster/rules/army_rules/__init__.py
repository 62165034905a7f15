"""Army rules: their faults, their wording, and judging a list by them."""
