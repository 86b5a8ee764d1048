from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError
from watchlearn.cli.output import check_output


def soccer(
    folders: Annotated[list[Path], typer.Argument(metavar="FOLDER...", help="For each team, its .lsf logs.")],
    quick: Annotated[bool, typer.Option("--quick", help="Smaller samples and fewer repeats.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw Figure 2 in this .png, .svg or .pdf file.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="How many processes to use.")] = 2,
) -> None:
    """Tables 3 and 4 and Figure 2 of Floyd and Esfandiari's comparison of classifiers.

    Logs are of one game if their names have the same "game" and number, as in game2_player07.lsf.

    \b
    Example:
      watchlearn reproduce soccer logs/krislet logs/dirtydozen --quick --plot figure2.png
    """
    if plot:
        check_output(plot, folders)
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(f"Cannot draw {plot}. End its name in .png, .svg or .pdf.")

    from watchlearn.report.terminal import show
    from watchlearn.studies.soccer import samples, study, tables

    plan = study.QUICK if quick else study.Plan()
    # The paper used the directions as they were seen.
    teams = [samples.Team.of(folder.resolve().name, wl.read(folder, directions="neck")) for folder in folders]
    findings = [study.reproduce(team, plan, jobs) for team in teams]
    show(*tables.tables(findings, plan))
    if plot:
        from watchlearn.studies.soccer.figure import draw

        draw(findings, plot)
