"""Fitted models, which know nothing of the search that chose them.

`likelihood` has the code length that prunes `trees`. `odds` is the logit model, `kernel` is kernel ridge
regression, and `numbers` has the other models of an action's numbers.
"""
