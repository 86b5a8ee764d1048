"""Every split, sampler, metric and paired test."""
