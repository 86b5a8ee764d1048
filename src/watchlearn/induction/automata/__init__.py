"""Learning state machines from sequences of symbols."""
