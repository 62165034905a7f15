"""Rules on catalogues: what the engine refuses, and lints for what loads but is wrong."""
