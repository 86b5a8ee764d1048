"""Learning a state machine by asking, where the expert's inputs are a few symbols.

`tree` holds the answers, and `states` finds the states that those tell apart. `words` draws the tests of a
machine. `inquiry` connects these to the expert, and writes the machine as a program.
"""
