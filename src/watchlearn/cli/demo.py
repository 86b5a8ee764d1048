from watchlearn.cli.stderr import say


def demo() -> None:
    """Turn a log into a program, edit, check and ship it, then clone four more experts.

    It needs no data, and writes no file.

    \b
    Example:
      watchlearn demo
    """
    from watchlearn.report.terminal import show
    from watchlearn.studies.demo import tour

    say("The first run compiles the kernels, which is half of the wait. They are kept for later runs.\n")
    for part in tour():
        show(part)
        print(flush=True)
