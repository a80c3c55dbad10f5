"""Timing and printing, which the benchmarks share."""

import os
import subprocess
import sys
import time
from collections import namedtuple

Measured = namedtuple("Measured", "seconds megabytes answer")


def cpu_s(work, calls=1, runs=3):
    """The least process time for one call, after a run that warms the caches."""
    times = []
    for _ in range(runs + 1):
        start = time.process_time()
        for _ in range(calls):
            work()
        times.append((time.process_time() - start) / calls)
    return min(times[1:])


def warm_call(work):
    """Wall seconds and result. A quick call is made up to four times, and the first only warms the caches."""
    times = []
    while len(times) < 2 or (len(times) < 4 and sum(times) < 10):
        start = time.perf_counter()
        result = None  # So that two results are never held at once.
        result = work()
        times.append(time.perf_counter() - start)
        if times[0] > 30:
            break
    return min(times), result


def measured_call(*arguments):
    """Run a script that prints a call's seconds and its answer."""
    _, megabytes, printed = run_child(*arguments, PYTHONWARNINGS="ignore")
    seconds, answer = map(float, printed[-1].split())
    return Measured(seconds, megabytes, answer)


def two_digits(number):
    return f"{float(f'{number:.2g}'):g}"


def sized(runs):
    return ", ".join(f"{two_digits(seconds)} ({megabytes:.0f})" for seconds, megabytes, _ in runs)


def show_row(cells, own, baseline):
    print(
        "|",
        " | ".join([*cells, sized([baseline]), two_digits(baseline.seconds / own.seconds)]),
        "|",
        flush=True,
    )


def show(measure, value, baseline, of_what, target):
    ratio = f"{value / baseline:.3g}" if baseline else "none"
    print(
        f"{measure:<52} {value:7.3g} | {of_what} {baseline:.3g} | ratio {ratio} | target {target}", flush=True
    )


def run_child(*arguments, **environment):
    """A fresh Python's wall seconds, its peak memory in MB, and what it printed. Linux only."""
    # The kernel's own count of a child's memory starts from its parent's, so a small process starts it.
    starter = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    command = [sys.executable, "-c", starter, sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True
    )
    *printed, last = done.stdout.splitlines()
    return *map(float, last.split()), printed
