"""Editor help: offsets in, plain data out."""
