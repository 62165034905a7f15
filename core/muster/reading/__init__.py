"""From text to a model and its problems, incrementally."""
