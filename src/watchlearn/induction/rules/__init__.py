"""Ordered rules for a target, chosen by their description length together with that of their errors.

A `table` holds the rows as bit sets, and `columns` finds the best test to tell some rows from others.
`covering` builds a first `decision_list` from those, and `local_search` shortens it. `finishing` takes out
what would not carry over to new runs, and `writing` lays the list out as a program's rules.
"""
