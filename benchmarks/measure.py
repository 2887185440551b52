"""Time whole processes side by side with their peers, and print ratios and peak memory as a Markdown table."""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from typing import NamedTuple

import workloads

PROGRAMS = Path(sys.executable).parent
REPOSITORY = Path(__file__).resolve().parent.parent
REAL_HOME = Path.home()  # the rows run with a scratch one
IMAGE = "localhost/kdeps-test-benchmark"
SECONDS_FOR_A_ROW = 45
BASELINE_TARGET = 1.05
PAIR = ("--policy", "bench.yaml", "--cases", "bench.tests.yaml")


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0.0  # of the largest process


Work = Callable[[], Cost]


class Row(NamedTuple):
    work: str
    ours: Work
    peer_name: str
    peer: Work
    target: float


def timed(folder: Path, *argv: str, exit_code: int = 0) -> Cost:
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(argv, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != exit_code:
            output.seek(0)
            raise SystemExit(f"{' '.join(argv)} failed:\n{output.read()[-2000:].decode(errors='replace')}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def command(folder: Path, *argv: str) -> Work:
    return partial(timed, folder, *argv)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(folder: Path, port: int, *argv: str) -> Iterator[None]:
    with subprocess.Popen([*argv, "."], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            health = ["curl", "--silent", "--fail", f"http://127.0.0.1:{port}/health"]
            while subprocess.run(health, stdout=subprocess.DEVNULL).returncode:
                if server.poll() is not None:
                    raise SystemExit(f"{' '.join(argv)} did not start")
                time.sleep(0.01)
            yield
        finally:
            server.kill()


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        """The table is all that the benchmark prints."""


@contextmanager
def file_server(folder: Path) -> Iterator[int]:
    """Serves the folder on loopback, and gives the port."""
    with HTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def policy_rows(scratch: Path, program: str) -> Iterator[Row]:
    def suite(count: int) -> Work:
        folder = workloads.policy_suite(scratch / str(count), workloads.policy_cases(count))
        return command(folder, program, "policy", "test", *PAIR)

    if shutil.which("conftest"):
        rego = workloads.rego_suite(scratch / "rego", workloads.policy_cases(1000))
        yield Row("1000 policy cases", suite(1000), "`conftest verify`", command(rego, "conftest", "verify"), 0.6)
    imports = command(scratch, sys.executable, "-c", "import yaml, jsonschema")
    yield Row("10 policy cases", suite(10), '`python -c "import yaml, jsonschema"`', imports, 1.2)
    yield Row("1000 policy cases", suite(1000), "our own 100", suite(100), 10)


def mutation_rows(scratch: Path, program: str) -> Iterator[Row]:
    folder = workloads.wide_policy_suite(scratch)
    mutate, plain = (command(folder, program, "policy", name, *PAIR) for name in ("mutate", "test"))
    yield Row("Mutating 200 rules under 1000 cases", mutate, "one plain run", plain, 10)


def diff_rows(scratch: Path, program: str) -> Iterator[Row]:
    def diff(category: str, old: str, new: str, count: int) -> Work:
        folder = workloads.edited_policy(scratch / f"{category}{count}", category, old, new, count)
        return command(folder, program, "policy", "diff", "old/bench.yaml", "new/bench.yaml")

    commands = partial(diff, "commands", "git task{} --force", "git task{}")
    globs = partial(diff, "files", "**/vault{}/*.key", "**/vault{}/**")
    yield Row("`policy diff` of 2000 edited command rules", commands(2000), "our own 200", commands(200), 10)
    yield Row("`policy diff` of 2000 edited globs", globs(2000), "our own 200", globs(200), 10)


def audit_rows(scratch: Path, program: str) -> Iterator[Row]:
    def diff(events: int) -> Work:
        folder = workloads.audit_log(scratch / str(events), events)
        return command(
            folder, program, "policy", "diff", "old/bench.yaml", "new/bench.yaml", "--audit-log", "audit.jsonl"
        )

    cases = command(
        workloads.policy_suite(scratch / "cases", workloads.policy_cases(1000)), program, "policy", "test", *PAIR
    )
    short_log = diff(50_000)
    yield Row("An audit log of 50,000 events", short_log, "our own 1000 policy cases", cases, 20)
    yield Row("An audit log of 500,000 events", diff(500_000), "our own 50,000", short_log, 10)


def workflow_rows(scratch: Path, program: str) -> Iterator[Row]:
    port = free_port()
    bare = workloads.workflow(scratch / "bare", 0, port)
    few, many = (command(workloads.workflow(scratch / str(count), count), program, "run") for count in (200, 2000))

    def tavern() -> Cost:
        with serving(bare, port, program, "workflow", "serve"):
            return timed(workloads.tavern_suite(scratch / "tavern", 200, port), str(PROGRAMS / "pytest"), "--quiet")

    def kdeps() -> Cost:
        folder, started = workloads.curl_requests(scratch / "curl", 2000, port), time.perf_counter()
        with serving(bare, port, "kdeps", "run"):
            timed(folder, "curl", "--silent", "--fail-early", "--config", "requests.curl")
            return Cost(time.perf_counter() - started)

    if (PROGRAMS / "tavern-ci").exists():
        yield Row("200 workflow cases", few, "tavern, against a running `workflow serve`", tavern, 0.15)
    if shutil.which("kdeps"):
        yield Row("2000 workflow cases", many, "starting kdeps, then one curl", kdeps, 0.35)
    yield Row("2000 workflow cases", many, "our own 200", few, 10)
    short, long = (command(workloads.chain(scratch / f"chain{n}", n), program, "run") for n in (1000, 10_000))
    yield Row("A chain of 10,000 resources", long, "our own 1000", short, 10)


def recording_rows(scratch: Path, program: str) -> Iterator[Row]:
    def misses(count: int) -> Work:
        folder = workloads.replay_misses(scratch / f"misses{count}", count)
        return partial(timed, folder, program, "run", exit_code=1)

    def afresh(folder: Path, mode: str) -> Cost:
        (folder / "kdeps-test.recordings.yaml").unlink(missing_ok=True)
        return timed(folder, program, "run", "--recordings", mode)

    with file_server(scratch) as port:
        small, large = (workloads.large_reply(scratch / f"reply{size}", size, port) for size in (1, 10))
        for mode, word in (("off", "live"), ("record", "recorded")):
            work = f"A 10 MB JSON reply, {word}"
            yield Row(work, partial(afresh, large, mode), "our own 1 MB one", partial(afresh, small, mode), 10)
    yield Row("Replay misses in 800 cases", misses(800), "our own 200", misses(200), 4.5)


def monorepo_rows(scratch: Path, program: str) -> Iterator[Row]:
    large, small = workloads.monorepo(scratch / "large", 200, 50), workloads.monorepo(scratch / "small", 20, 5)
    work, both_cores = (
        "200 workflows and 50 policy suites, 20 cases each",
        command(large, program, "run", "--jobs", "2"),
    )
    yield Row(work, both_cores, "our own `--jobs 1`", command(large, program, "run", "--jobs", "1"), 0.6)
    yield Row(work, both_cores, "our own tenth of them", command(small, program, "run", "--jobs", "2"), 10)


def discovery_rows(scratch: Path, program: str) -> Iterator[Row]:
    tree = workloads.policy_suite(workloads.large_tree(scratch, 100_000), workloads.policy_cases(1))
    subprocess.run(["git", "init", "--quiet"], cwd=tree, check=True)
    find = command(tree, "find", ".", "-name", "*.yaml")
    yield Row("A whole run in a tree of 100,000 files", command(tree, program, "run"), "`find`", find, 3)


def container_rows(scratch: Path, program: str) -> Iterator[Row]:
    if not shutil.which("podman"):
        return
    podman = ("env", f"HOME={REAL_HOME}", "podman")  # where it keeps its images
    timed(REPOSITORY, *podman, "build", "--quiet", "--tag", IMAGE, ".")
    shutil.copytree(REPOSITORY / "examples", scratch / "examples")
    container = (*podman, "run", "--rm", "--volume", f"{scratch}:/github/workspace")

    def inside() -> Cost:
        whole = timed(scratch, *container, IMAGE, "run", "examples")
        bare_start = timed(scratch, *container, "--entrypoint", "true", IMAGE)
        return Cost(whole.seconds - bare_start.seconds)

    outside = command(scratch, program, "run", "examples")
    yield Row("The examples in the container, less podman's own start", inside, "the same, outside it", outside, 1.3)


GROUPS = {
    "policy": policy_rows,
    "mutation": mutation_rows,
    "diff": diff_rows,
    "audit": audit_rows,
    "workflow": workflow_rows,
    "recording": recording_rows,
    "monorepo": monorepo_rows,
    "discovery": discovery_rows,
    "container": container_rows,
}


def against_baseline(rows: Iterator[Row], baseline_rows: Iterator[Row]) -> Iterator[Row]:
    """Each piece of work once, with another version's run of it as the peer."""
    seen = set()
    for row, baseline in zip(rows, baseline_rows, strict=True):
        if row.work not in seen:
            seen.add(row.work)
            yield Row(row.work, row.ours, "the baseline", baseline.ours, BASELINE_TARGET)


def take_turns(row: Row, runs: int) -> list[tuple[Cost, Cost]]:
    """The two take turns, so that both meet the same load. A slow row gets fewer turns."""
    turns: list[tuple[Cost, Cost]] = []
    end = time.monotonic() + SECONDS_FOR_A_ROW
    while len(turns) <= runs and time.monotonic() < end:
        turns.append((row.ours(), row.peer()))
    return turns[1:] or turns  # the first only warms the caches, unless it is the only one


def measured(row: Row, runs: int) -> str:
    """The row's line of the table."""
    turns = take_turns(row, runs)
    ours, peer = (statistics.median(cost.seconds for cost in side) for side in zip(*turns, strict=True))
    memory = max(cost.megabytes for cost, _ in turns)
    target = f"{row.target:g}" + ("" if ours <= row.target * peer else " (missed)")
    shown_memory = f"{memory:.0f} MB" if memory else ""
    cells = (row.work, f"{ours:.3f} s", shown_memory, row.peer_name, f"{peer:.3f} s", f"{ours / peer:.2f}")
    return f"| {' | '.join(cells)} | {target} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--baseline", type=os.path.abspath, help="another installed kdeps-test, to be every row's peer")
    options = parser.parse_args()
    print("| Work | Ours | Peak memory | Peer | Its time | Ratio | Target |\n|---|--:|--:|---|--:|--:|--:|")
    for group in options.groups or GROUPS:
        with tempfile.TemporaryDirectory() as scratch:
            kdeps = {
                "KDEPS_API_AUTH_TOKEN": workloads.TOKEN,
                "KDEPS_BIND_HOST": "127.0.0.1",
                "KDEPS_SKIP_BOOTSTRAP": "1",
            }
            os.environ.update(kdeps, HOME=str(Path(scratch, "home")))
            rows = GROUPS[group](Path(scratch, "ours"), str(PROGRAMS / "kdeps-test"))
            if options.baseline:
                rows = against_baseline(rows, GROUPS[group](Path(scratch, "baseline"), options.baseline))
            for row in rows:
                print(measured(row, options.runs), flush=True)


if __name__ == "__main__":
    main()
