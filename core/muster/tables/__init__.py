"""Tables of prices and other values: CSV, .xlsx and pasted price lists.

A row is applied on its own cells alone: all else may refuse it, but never chooses what it writes.
It is read (`files`, `rows`, `price_list`), parsed (`statements`), resolved once into changes or a
refusal (`resolve`), and written (`apply`). `check` shows the same changes instead.
"""
