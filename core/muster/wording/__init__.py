"""Putting things into words: quoting, suggestions and short documents."""
