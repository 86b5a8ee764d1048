"""Decision trees as arrays, and how they are grown.

Start with `trees`, the arrays. `growing` grows classification trees with `splits`, and `regression` converts
scikit-learn's forests. `leaves` lets the cases in a leaf vote.
"""
