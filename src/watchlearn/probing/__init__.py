"""Running an expert on inputs that we choose, until a program is equivalent to it.

Start with `probe`, and then read `session`, which tests one program.

- `oracle` asks the expert, which may be a `command`. `comparing` tells whether two answers differ.
- `inputs` draws observations. `guiding` picks those that add to a program's `coverage`, or that tell it from
  its `rivals`. `evidence` says when enough have agreed, and `shrinking` makes a disagreement short.
- `learning` keeps the best program, and `mending` repairs it or searches again.
- `machines` learns a state machine by asking.
"""
