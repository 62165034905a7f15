"""The request handlers, named after the protocol's features. They return plain JSON data."""
