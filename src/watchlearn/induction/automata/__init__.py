"""Learns state machines from sequences of symbols. It has two learners.

The first finds one Mealy machine that gives every action. Read `traces` and `hypothesis` for its data, and
then `whole`, which runs it. That chooses `alphabets`, calls `fitting`, and asks `verdict` whether the result
is the expert. `fitting` cuts long runs into `pieces` and calls `learning`, which drafts a machine by
`merging` states. Then `repair` improves the draft by random `moves` and by `redirecting` transitions.

The second, `annealing`, finds a small machine whose state is one cue among others.
"""
