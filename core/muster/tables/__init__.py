"""Tables of prices and other values: CSV, .xlsx and pasted price lists.

A table goes through these steps:

1. `files` gives its rows of text, with `workbook` and `price_list` for those formats.
2. `rows` reads each as a statement, by its `columns` and `cells`.
3. `matching` finds the rows for each thing, by `naming`, and `deciding` what they say together.
4. `check` reports where a catalogue differs, and `unmatched` explains the rows that found nothing.
5. `apply` plans the changes: a `revision` of each catalogue, after `adding` and `retiring`.
   `agreement` and `strays` find the rows that could reach further than was meant.

`export` writes a table, with the `record` by which `apply` later tells what was edited.
"""
