"""Recognising blocks in a log, as a decompiler recognises library functions by their signatures.

`calls` lists the ways to apply each block to a log's values.
`race` gives each a few random constants, and ever more work to the best.
`refitting` then makes the constants exact, within the rules that test the block.
"""
