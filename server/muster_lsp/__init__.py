"""The language server: it translates between the protocol and the core."""
