"""The command `predict`."""

import watchlearn as wl
from watchlearn._base.progress import track
from watchlearn.cli.reading import CloneArgument, Reading, RunArgument, read_query, with_reading_flags
from watchlearn.report.text import action_text


@with_reading_flags
def predict(clone_file: CloneArgument, path: RunArgument, *, reading: Reading) -> None:
    """Print the clone's action at each step of a log, one a line.

    A step sees the log's observations so far, and the log's earlier actions. Leave the
    last row's action empty to ask what comes next. With no action column, the clone's own
    actions are its past.

    \b
    Example:
      watchlearn predict clone.wl new.csv > actions.txt
    """
    from watchlearn.cli.queries import predictions

    clone = wl.load(clone_file)
    runs = read_query(clone, path, reading)
    # Nothing is printed until all is predicted, so that a fault in a late run leaves no partial answer.
    actions = [action for run in track(runs, "Predicting") for action in predictions(clone, run)]
    print("\n".join(map(action_text, actions)))
