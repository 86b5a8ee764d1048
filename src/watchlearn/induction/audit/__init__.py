"""What some cases say of a finished program: how far to trust it, and how it would have to change.

`replay` runs each output's rules on the cases. `constants` finds the range of each number that the cases
allow, `support` the runs that each part rests on, and `verdict` whether the program is exact. `edits` and
`new_rules` find the smallest change that explains other cases, and `remarks` writes the doubts as comments.
"""
