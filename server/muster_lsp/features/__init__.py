"""The request handlers, which return plain JSON data. `app.py` lists them all."""
