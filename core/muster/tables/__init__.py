"""Tables of prices and other values, in CSV and .xlsx: reading, matching and writing them."""
