"""A person's program on the command line: its file as a learner, and its rules with their cases."""

from pathlib import Path
from typing import TYPE_CHECKING

import watchlearn as wl
from watchlearn._base.messages import InputError

if TYPE_CHECKING:
    from watchlearn.clone.clone import Clone, Learner

_SHOWN = 5  # steps against one rule


def program_learner(path: Path) -> "Learner":
    from watchlearn.programs.scope import MAX_LENGTH

    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_LENGTH + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text in UTF-8. Save it so, and try again.") from None
    except OSError as error:
        raise InputError(f"Cannot read the program {path}: {error.strerror}. Check its name.") from None
    return wl.learner("program", file=path.name, text=text)


def print_rules(clone: "Clone") -> None:
    """Print the program with its counts, and the first steps that go against each rule."""
    from watchlearn.report.text import printable

    lines = (clone.program or "").splitlines()
    for rule in clone.rules:
        if rule.against:
            steps = ", ".join(f"{run} step {step}" for run, step in rule.against[:_SHOWN])
            rest = f" and {len(rule.against) - _SHOWN:,} more" if len(rule.against) > _SHOWN else ""
            lines += ["", f"# Against {rule.text}:", f"#   {steps}{rest}"]
    print("\n".join(map(printable, lines)))
