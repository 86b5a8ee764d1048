"""A `Module` as the text of a source file, in each language."""
