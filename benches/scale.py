"""Index Django, ten copies of it and the Linux kernel, and time edits in a running server.

Each copy of Django has a package name of its own, so that its references stay inside it.
"""

import argparse
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benches import corpora, floor, product, results, usage
from benches.results import Figures
from benches.shell import BenchError
from benches.speed import EDITED_FILE

EDITS = 30


@dataclass(frozen=True)
class Subject:
    corpus: str
    copies: int = 1
    memory_limit: str = "512MB"
    languages: tuple[str, ...] = ("python", "javascript")
    edited: str = EDITED_FILE
    function: str = "\n\ndef {name}(text):\n    return {called}(text)\n"


SUBJECTS = {
    "django": Subject("django"),
    "django-10": Subject("django", copies=10),
    "linux": Subject(
        "linux",
        memory_limit="1GB",
        languages=("c",),
        edited="linux-source-6.1/kernel/fork.c",
        function="\nint {name}(int n)\n{{\n\treturn {called}(n);\n}}\n",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subjects", nargs="*", default=SUBJECTS, help=", ".join(SUBJECTS))
    results.add_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    figures = {}
    for name in arguments.subjects:
        if name not in SUBJECTS:
            raise BenchError(f"{name} is not one of {', '.join(SUBJECTS)}")
        with _checkout(SUBJECTS[name]) as root:
            figures[name] = _index(SUBJECTS[name], root)
            figures[name] |= _serve(SUBJECTS[name], root)
    results.report("scale", figures, arguments)
    return 0


@contextmanager
def _checkout(subject: Subject) -> Iterator[Path]:
    with corpora.checkout(subject.corpus) as root:
        for number in range(1, subject.copies):
            package, copy = f"django{number}", root / f"copy{number}"
            shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git", "copy[0-9]"))
            (copy / "django").rename(copy / package)
            for path in (it for it in copy.rglob("*.py") if it.is_file()):
                path.write_bytes(re.sub(rb"\bdjango\b", package.encode(), path.read_bytes()))
        if subject.copies > 1:
            corpora.commit(root, "Add copies")
        yield root


def _index(subject: Subject, root: Path) -> Figures:
    codelake, parsing = product.codelake(root), floor.seconds(root, *subject.languages)
    limited = ["env", f"CODELAKE_MEMORY_LIMIT={subject.memory_limit}", *codelake, "init"]
    limited_seconds, limited_peak = usage.timed(limited, root, watch=True)
    shutil.rmtree(root / ".codelake")
    seconds, peak = usage.timed([*codelake, "init"], root, watch=True)
    (counts,) = product.sql(
        root, "SELECT count(*) AS files, (SELECT count(*) FROM symbols) AS symbols FROM files"
    )
    return {
        **counts,
        "parse floor s": parsing,
        "index s": seconds,
        "index / floor": seconds / parsing,
        "index peak MB": peak,
        "index size MB": usage.disk_megabytes(root / ".codelake"),
        "limited index s": limited_seconds,
        "limited index peak MB": limited_peak,
        "idle sync ms": 1e3 * median(usage.timed([*codelake, "sync"], root)[0] for _ in range(3)),
    }


def _serve(subject: Subject, root: Path) -> Figures:
    """Each edit adds a function that calls the one before, and `callers` must then name it."""
    client, after_edit, unchanged = (
        product.McpClient([*product.codelake(root), "serve"], root),
        [],
        [],
    )
    try:
        for number in range(EDITS):
            name, called = f"added_{number}", f"added_{max(number - 1, 0)}"
            with open(root / subject.edited, "a") as file:
                file.write(subject.function.format(name=name, called=called))
            answer, seconds = client.call("callers", {"symbol": called})
            if f"{name}:" not in answer:
                raise BenchError(f"callers lacks the function that was just added: {answer}")
            after_edit.append(seconds)
            time.sleep(0.05)
            unchanged.append(client.call("callers", {"symbol": called})[1])
        return {
            "first answer ms": 1e3 * after_edit[0],
            "edit to answer ms": 1e3 * median(after_edit[1:]),
            "callers ms": 1e3 * median(unchanged),
            "server MB": usage.resident_megabytes(client.server.pid),
        }
    finally:
        client.close()
