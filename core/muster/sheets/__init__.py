"""Sheets: lists written out for people, by name and not by code."""
