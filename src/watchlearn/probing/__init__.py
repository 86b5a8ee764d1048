"""Running an expert on inputs that we choose, until a program is equivalent to it.

Start with `probe`. `oracle` asks the expert, which may be a `command`. `inputs` draws the observations, and
`guiding` picks those that test a program hardest. `learning` repairs the program or searches again, and
`shrinking` makes a disagreement short.
"""
