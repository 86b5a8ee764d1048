"""Where a log departs from a clone: a CUSUM test on each output, with a threshold from held-out runs."""
