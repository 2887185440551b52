"""A child never outlives its timeout, floods our memory or hangs us."""

import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from kdeps_test.errors import CannotRun, TimedOut
from kdeps_test.system import children

STARTS_GRANDCHILD = "sleep 60 & echo $! > pid;"


def is_gone(folder):
    pid = int((folder / "pid").read_text())
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("then", ["wait", "exit 0"])
def test_a_timeout_kills_the_grandchild_that_holds_the_pipe(tmp_path, then):
    ended = children.run(["sh", "-c", f"{STARTS_GRANDCHILD} echo begun; {then}"], timeout=1, cwd=tmp_path)
    assert ended == children.Ended("signal: killed", "begun\n", timed_out=True)
    assert is_gone(tmp_path)


def test_a_child_that_closes_its_output_still_times_out():
    assert children.run(["sh", "-c", "exec sleep 60 >&- 2>&-"], timeout=0.2).timed_out


def test_a_grandchild_outside_the_group_is_not_awaited(tmp_path):
    script = "import os, time\nif not os.fork(): os.setsid(); print(os.getpid(), flush=True); time.sleep(600)"
    ended = children.run([sys.executable, "-Sc", script], timeout=2)
    psutil.Process(int(ended.stdout)).kill()
    assert ended.timed_out


def test_a_background_process_with_other_output_is_left_running():
    ended = children.run(["sh", "-c", "sleep 60 >/dev/null 2>&1 & echo $!"], timeout=30)
    process = psutil.Process(int(ended.stdout))
    status = process.status()
    process.kill()
    assert (ended.failure, status != psutil.STATUS_ZOMBIE) == ("", True)


def test_the_case_timeout_kills_the_group(tmp_path):
    def time_out(*_):
        raise TimedOut

    previous = signal.signal(signal.SIGALRM, time_out)
    try:
        with pytest.raises(TimedOut):
            children.run(["sh", "-c", f"{STARTS_GRANDCHILD} sleep 0.2; kill -ALRM $PPID; wait"], cwd=tmp_path)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert is_gone(tmp_path)


@pytest.mark.parametrize("command", ["yes", "yes >&2"])
def test_endless_output_names_our_limit(command):
    with pytest.raises(CannotRun, match="limit of 64 MiB"):
        children.run(["sh", "-c", command])


def test_the_callers_limit_comes_before_ours():
    ended = children.run(["yes"], stdout_limit=8)
    assert (ended.over_limit, ended.timed_out) == (True, False)


def test_threads_each_get_their_own_output():
    def echo(number):
        return children.run(["sh", "-c", "cat; printf $N"], env={"N": str(number)}, timeout=30).stdout

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(echo, range(40))) == [str(number) for number in range(40)]
