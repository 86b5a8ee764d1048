"""Columns that follow from their row's own action, and so give it away (target leakage).

No statistic alone tells a cause of the action from its effect. So a column is first tested for a pattern that
effects have and that a threshold on a reading has not. Where a lookup could make the same pattern, more
evidence is needed: the column's name, or that the rest of the log nearly explains the action without it.
"""
