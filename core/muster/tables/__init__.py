"""Tables of prices and other values: CSV, .xlsx and pasted price lists.

A row is applied on its own cells alone. It writes only where they name exactly one thing, or say
`*`; the copies of an option count as one. Other rows, titles, near spellings and today's values may
refuse a row, but never choose what it writes to.

1. Read: `files`, `rows` and `price_list` turn bytes into rows of text.
2. Parse: `statements` says what each row is about, and reads its values.
3. Resolve: `resolve` turns statements and catalogues into changes and refusals.
4. Write: `apply` turns the changes into patches. `check` shows the same changes instead.

`export` writes a table, with the `record` by which `apply` later tells what was edited.
"""
