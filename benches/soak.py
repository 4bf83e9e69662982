"""Show whether a server stays flat through many edits and branch switches, and rests when idle.

Each step rewrites a function at the end of a random file, or now and then commits and checks out
another branch. It fails if the next answer is stale.
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benches import corpora, product, results, usage
from benches.results import Figures
from benches.shell import BenchError, run
from benches.tool_arguments import GIT_IDENTITY

CORPORA = ("werkzeug", "django")
BRANCHES = 4
STEPS_PER_SWITCH = 50
SAMPLES = 5
IDLE_SECONDS = 20
MARK = b"\n\ndef soaked_"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="*", default=CORPORA, help="ones that are in Python")
    parser.add_argument("--steps", type=int, default=10_000)
    results.add_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    samples: dict[str, Figures] = {}
    for corpus in arguments.corpora:
        with corpora.checkout(corpus) as root:
            samples |= {f"{corpus} {at}": it for at, it in _soak(root, arguments.steps)}
    results.report("soak", samples, arguments)
    return 0


def _soak(root: Path, steps: int) -> Iterator[tuple[str, Figures]]:
    for number in range(BRANCHES):
        run("git", "branch", f"soak-{number}", cwd=root)
    tracked = run("git", "ls-files", "-z", "*.py", cwd=root).split("\0")[:-1]
    paths, chance = [root / path for path in tracked], random.Random(1)
    client = product.McpClient([*product.codelake(root), "serve"], root)
    try:
        times = []
        for step in range(1, steps + 1):
            if step % STEPS_PER_SWITCH == 0:
                _switch(root, f"soak-{step // STEPS_PER_SWITCH % BRANCHES}")
            times.append(_edit(client, chance.choice(paths), step))
            if step % max(1, steps // SAMPLES) == 0:
                figures = {
                    "edit to answer ms": 1e3 * median(times),
                    "server MB": usage.resident_megabytes(client.server.pid),
                    "index size MB": usage.disk_megabytes(root / ".codelake"),
                }
                yield str(step), figures
                times.clear()
        time.sleep(2)
        busy = usage.cpu_milliseconds(client.server.pid)
        time.sleep(IDLE_SECONDS)
        yield "idle", {"CPU ms": usage.cpu_milliseconds(client.server.pid) - busy}
    finally:
        client.close()


def _switch(root: Path, branch: str) -> None:
    run("git", *GIT_IDENTITY, "-c", "gc.auto=0", "commit", "-qam", "Edit", cwd=root)
    run("git", "checkout", "-q", branch, cwd=root)


def _edit(client: product.McpClient, path: Path, step: int) -> float:
    name = f"soaked_{step}"
    function = f"{step}(n):\n    return n and {name}(n - 1)\n".encode()
    path.write_bytes(path.read_bytes().partition(MARK)[0] + MARK + function)
    answer, seconds = client.call("callers", {"symbol": name})
    if f"{name}(n - 1)" not in answer:
        raise BenchError(f"after an edit of {path}, callers says: {answer}")
    return seconds
