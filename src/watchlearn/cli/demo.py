def demo() -> None:
    """Clone three experts who act on memory, and explain one decision.

    It generates its own runs, and writes no file.

    \b
    Example:
      watchlearn demo
    """
    from watchlearn.report.terminal import show
    from watchlearn.studies.demo import tour

    for part in tour():
        show(part, "")
