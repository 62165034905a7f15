"""From a file's text to its model and its faults, and from the model's paths back to the text.

Start at `document`. It tries `fast_path`, which takes only a file with nothing wrong, and then
`tolerant`, which runs the parser and has `walker` compare the tree with the format. Either way the
result is a `Reading`.
"""
