"""JSON as text: positions, a parser that reads on after mistakes, and edits that keep the style.

Nothing here knows about wargames. The words that these modules use:

- A *slip* is a place where the text isn't strict JSON.
- A *shape* is what the caller expects at a place. It guides the guesses after a slip.
- An *element* is what parsing one item of a top-level array gave, and a *run* is a row of them.
  After an edit, the elements that it didn't touch are reused.
- An element's *reach* is how far the parser looked to make it. An edit within that drops it.
- An object is *clean* if its shape accepted it whole, so that it needn't be tokenised.

The parser is built in layers: `lexer`, `stream`, `punctuation`, `parser`. `recovery` makes its
guesses.
"""
