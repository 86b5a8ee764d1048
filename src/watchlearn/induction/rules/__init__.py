"""Ordered rules for a target, chosen by their description length together with that of their errors.

A `table` holds the rows as bit sets, and `tests` finds the best test to tell some rows from others.
`covering` builds first `decision_list`s from those, and `local_search` shortens them. Where errors remain,
`new_cues` proposes cues for exactly the steps that one test must tell apart. `search` alternates between the
last two.
"""
