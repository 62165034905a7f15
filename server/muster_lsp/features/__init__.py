"""The request handlers, which return plain JSON data. Each module has a `register(server)`."""
