"""JSON as text: positions, a tolerant parser and edits. Knows nothing of wargames."""
