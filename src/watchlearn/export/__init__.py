"""A clone as standalone source.

`building` writes a model as a `Module` in a small part of Python, and `languages` translates that.
"""
