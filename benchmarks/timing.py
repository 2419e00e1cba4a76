"""What the benchmarks share: a clock, and a way to print a table."""

import time
from collections.abc import Callable

import pandas as pd
from threadpoolctl import threadpool_limits


def timed[T](function: Callable[[], T], seconds: float = 0.0) -> tuple[T, float]:
    """The result, and the median CPU time of the calls that fit in `seconds`, on one thread.

    There is always one call. Unlike wall time, CPU time hardly changes when the machine is busy.
    """
    times: list[float] = []
    with threadpool_limits(1):
        end = time.process_time() + seconds
        while not times or time.process_time() < end:
            start = time.process_time()
            result = function()
            times.append(time.process_time() - start)
    return result, sorted(times)[len(times) // 2]


def show(title: str, rows: list[dict[str, object]]) -> None:
    table = pd.DataFrame(rows).to_string(index=False, float_format="{:.3g}".format)
    print(f"{title}\n{table}\n", flush=True)
