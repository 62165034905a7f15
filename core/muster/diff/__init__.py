"""What differs between two catalogues, and how to say it."""
