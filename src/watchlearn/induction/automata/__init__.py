"""Learns one Mealy machine that gives every action, from sequences of symbols.

Read `traces` and `hypothesis` for its data, and then `whole`, which runs it. That chooses `alphabets`, calls
`fitting`, and asks `verdict` whether the result is the expert. `fitting` cuts long runs into `pieces` and
calls `learning`, which drafts a machine by `merging` states. Then `repair` improves the draft by random
`moves` and by `redirecting` transitions.
"""
