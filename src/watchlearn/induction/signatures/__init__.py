"""Recognising blocks in a log, as a decompiler recognises library functions by their signatures.

`inputs` picks some of a log's values, and `calls` lists the ways to apply each block to them.
Each such call is an `entrant` in a `race`, which gives it a few random constants, and more work to the best.
`refitting` then makes the constants exact, within the rules that test the block.
"""
