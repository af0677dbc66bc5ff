"""Progress of long work, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from oceanahead.cli.output import messages


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with (done, of). A terminal gets a bar; a log gets a line for each tenth."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (TextColumn(what, markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task, tenths = bar.add_task(what, total=None), set()

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not messages.is_terminal and (tenth := 10 * done // max(total, 1)) not in tenths:
                tenths.add(tenth)
                messages.print(f"{what}: {done} of {total}")

        yield advance
