"""Many cases: reducing a clone, and spreading its cases over a cluster."""
