"""Running tasks on Dask: a cluster of this machine's own, or one that is already there."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

import dask
from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, as_completed
from distributed.client import FutureCancelledError
from distributed.system import MEMORY_LIMIT

from oceanahead.errors import InvalidInput, Unavailable, quoted

_BYTES_FOR_WORKER = 2 * 10**9
_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 10, 120
_QUEUED_FOR_EACH_THREAD, _LEAST_QUEUED = 4, 64
_LOOPBACK = "127.0.0.1"
_NO_WEB_PAGES: dict[str, list[str]] = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}
_RESUME = "Run the same command again to resume."


@contextmanager
def connect(scheduler: str | None, workers: int) -> Iterator[Client]:
    """`workers` is the size of the local cluster, which is started if no `scheduler` is named."""
    with ExitStack() as stack:
        if scheduler is None:
            stack.enter_context(dask.config.set(_NO_WEB_PAGES))
            yield stack.enter_context(Client(stack.enter_context(_local_cluster(workers))))
            return
        try:
            client = stack.enter_context(Client(scheduler, timeout=_CONNECT_SECONDS))
        except (ValueError, TypeError) as error:
            raise InvalidInput("bad_option", f"scheduler: {error}. Write it as tcp://HOST:8786.") from None
        except OSError:
            raise Unavailable("no_scheduler", f"No Dask scheduler answers at {quoted(scheduler, 100)}.") from None
        try:
            client.wait_for_workers(1, _FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise Unavailable("no_workers", "The scheduler has no workers. Start some with `dask worker`.") from None
        yield client


def workers_that_fit() -> int:
    return max(min(int(CPU_COUNT), int(MEMORY_LIMIT) // _BYTES_FOR_WORKER), 1)


def run_all(client: Client, work: Callable[[Any], None], tasks: Iterable[tuple[int, Any]]) -> Iterator[list[int]]:
    """Gives the numbers of the tasks as they finish. Few are queued at once, so that any number may be given."""
    waiting, numbers, running = iter(tasks), {}, as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for number, task in islice(waiting, count):
            future = client.submit(work, task, pure=False)
            numbers[future] = number
            running.add(future)

    try:
        submit(max(_QUEUED_FOR_EACH_THREAD * sum(client.nthreads().values()), _LEAST_QUEUED))
        for futures in running.batches():
            done = [future for future in futures if future.status == "finished"]
            yield [numbers.pop(future) for future in done]
            for future in set(futures).difference(done):
                future.result()
                yield [numbers.pop(future)]
            submit(len(futures))
    except KilledWorker:
        raise Unavailable(
            "workers_died", "Several workers died on one block. Give each 2 GB and one thread, or use a smaller --tile."
        ) from None
    except (FutureCancelledError, ConnectionError):
        raise Unavailable("no_scheduler", f"The scheduler went away. {_RESUME}") from None


def _local_cluster(workers: int) -> LocalCluster:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host=_LOOPBACK,
        # A worker runs any code that it is sent. Throw-away certificates keep the machine's other users out.
        security=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
        silence_logs=logging.CRITICAL,
    )
