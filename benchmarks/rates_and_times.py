"""What the operant, choice and photometry benchmarks share."""

import time


def cpu_s(work):
    """The least process time of three runs, after one that warms the caches."""
    times = []
    for _ in range(4):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times[1:])


def show(measure, value, baseline, of_what, target):
    ratio = f"{value / baseline:.3g}" if baseline else "none"
    print(
        f"{measure:<52} {value:7.3g} | {of_what} {baseline:.3g} | ratio {ratio} | target {target}", flush=True
    )
