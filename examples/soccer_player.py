"""Clone a soccer player from its logs, and field a team of the clone.

    rcssserver server::auto_mode=true &
    python examples/soccer_player.py

To clone another team, record it with `watchlearn record soccer -o logs/` and give `logs/` here.
"""

import argparse

import watchlearn as wl
from watchlearn import soccer

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("logs", nargs="*", default=soccer.sample_logs(), help="if none, two logs of Krislet")
parser.add_argument("--players", type=int, default=11)
parser.add_argument("--port", type=int, default=6000)
options = parser.parse_args()

clone = wl.learner("auto").fit(wl.read(options.logs))
clone.save("player.wl")

try:
    game = soccer.play(clone, players=options.players, port=options.port)
except wl.InputError as error:
    raise SystemExit(error) from None
print("Score: the clones {}, their opponents {}".format(*game.score))
print(f"They sent {game.kicks} kicks, and answered {game.answered} of {game.sees} sees within the cycle")
