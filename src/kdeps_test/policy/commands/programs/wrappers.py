"""Programs whose job is to run the command that follows them."""

from itertools import takewhile
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import ANY_WORD, ANY_WORDS, Kind, Layer, Word, fixed_word
from kdeps_test.policy.commands.options import (
    Grammar,
    Reading,
    after_dashes,
    before_dashes,
    names,
    values,
    without_leading,
)
from kdeps_test.policy.commands.programs.environment import assign_leading
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name, joined


def _abbreviable(short: str, long: str) -> Grammar:
    return Grammar(short, long, abbreviable=True)


class _Wrapper(NamedTuple):
    """A program that runs its operands, unless it has an `idle` option. An `open_ended` one may run more."""

    grammar: Grammar = Grammar()
    skips_operand: bool = False
    idle: str = ""
    open_ended: bool = False

    def __call__(self, call: Invocation, words: Layer | None = None) -> None:
        reading = call.read(self.grammar, words)
        if not reading.has(self.idle, exact=True):
            call.run(_after_first_operand(call, reading) if self.skips_operand else reading.operands)
            call.effects.wildcard |= self.open_ended


def _open_ended(short: str = "", long: str = "") -> _Wrapper:
    return _Wrapper(_abbreviable(short, long), open_ended=True)


def _after_first_operand(call: Invocation, reading: Reading) -> Layer:
    if reading.operands and reading.operands[0].spread:
        call.wildcard()
    return reading.operands[1:]


def _sudo(call: Invocation) -> None:
    long = "user group host prompt close-from chdir role type command-timeout other-user chroot"
    reading = call.read(_abbreviable("ugpChDrtTUR", long))
    if reading.has("e edit", exact=True):
        return
    command = assign_leading(reading.operands, call.effects)
    login_directory = ANY_WORD if reading.has("i login") else None
    call.move(reading.last("D chdir") or login_directory)
    if not reading.has("s shell i login"):
        call.run(command)
    elif command:
        call.script(joined(command), "with a shell")
    else:
        call.shell_stdin()


def _doas(call: Invocation) -> None:
    reading = call.read(Grammar("uC"))
    call.run(reading.operands)
    if reading.has("s") and not reading.operands:
        call.shell_stdin()


def _env(call: Invocation) -> None:
    head = before_dashes(call.arguments)
    words = (*(word for word in head if word.value != "-"), *call.arguments[len(head) :])
    reading = call.read(_abbreviable("uCSa", "unset chdir split-string argv0"), words)
    front: Layer | None = ()
    if text := reading.last("S split-string"):
        front = call.surroundings.split(text.text) if text.fixed else None
    if front is None:
        call.wildcard()
    else:
        call.run(front + assign_leading(reading.operands, call.effects))
        call.move(reading.last("C chdir"))


def _flock(call: Invocation) -> None:
    command = _after_first_operand(call, call.read(_abbreviable("wE", "wait timeout conflict-exit-code")))
    if not command or command[0].value not in ("-c", "--command"):
        call.run(command)
    elif len(command) > 1:
        call.script(command[1], "-c")


def _chroot(call: Invocation) -> None:
    if command := _after_first_operand(call, call.read(_abbreviable("", "userspec groups"))):
        call.run(command)
    else:
        call.shell_stdin()


def _watch(call: Invocation) -> None:
    reading = call.read(_abbreviable("nq", "interval equexit shotsdir"))
    if reading.has("x exec"):
        call.run(reading.operands)
    elif reading.operands:
        call.script(joined(reading.operands))


def _entr(call: Invocation) -> None:
    reading = call.read(Grammar())
    if reading.has("s"):
        call.script(joined(reading.operands), "-s")
    else:
        call.run(reading.operands)


def _su(call: Invocation) -> None:
    long = "command session-command group supp-group shell whitelist-environment user"
    reading = call.read(Grammar("cgGswu", long, abbreviable=True, permutes=True))
    if text := reading.last("c command session-command"):
        call.script(text, "-c")
    elif reading.has("u user"):
        call.run(reading.operands)
    else:
        call.shell_stdin()
    if reading.has("l login") or "-" in values(reading.operands):
        call.move(ANY_WORD)


def _script(call: Invocation) -> None:
    long = "command echo log-in log-out log-io log-timing logging-format output-limit"
    if text := call.read(Grammar("cEIOBTm", long, abbreviable=True, permutes=True)).last("c command"):
        call.script(text, "-c")
    else:
        call.shell_stdin()


def _xargs(call: Invocation) -> None:
    long = "arg-file delimiter max-args max-procs max-chars process-slot-var"
    reading = call.read(Grammar("adEILnPs", long, attached="eil", abbreviable=True))
    call.run((*(reading.operands or (fixed_word("echo"),)), ANY_WORDS))


def _perf(call: Invocation) -> None:
    if call.arguments and not call.arguments[0].fixed:
        call.wildcard()
    elif call.arguments and call.arguments[0].text in names("stat record trace top kvm sched lock mem c2c kmem"):
        _open_ended("eoprCGIMcFjmT")(call, call.arguments[1:])


def _run_arguments(call: Invocation) -> None:
    call.run(without_leading("--", call.arguments))


def _find(call: Invocation) -> None:
    remaining = iter(call.arguments)
    for word in remaining:
        if word.value in ("-exec", "-execdir", "-ok", "-okdir"):
            command = takewhile(lambda each: each.value not in (";", "+"), remaining)
            call.sides.append(tuple(map(_with_found_file, command)))


def _with_found_file(word: Word) -> Word:
    return Word(Kind.SINGLE, word.text.replace("{}", "*"), word.source) if "{}" in word.value else word


def _sg(call: Invocation) -> None:
    words = without_leading("-", call.arguments)
    if len(words) > 1:
        call.script(joined(without_leading("-c", words[1:])))
    elif words and not words[0].fixed:
        call.wildcard()


def _arch(call: Invocation) -> None:
    words, position = call.arguments, 0
    while position < len(words) and words[position].value.startswith("-"):
        text = words[position].text
        if text == "--":
            call.run(after_dashes(words[position:]))
            return
        position += 2 if text in ("-e", "-d") else 1
    call.run(words[position:])
    if position < len(words) and not words[position].fixed:
        call.wildcard()


def _screen(call: Invocation) -> None:
    if values(call.arguments) not in (["-ls"], ["-list"]):
        call.wildcard()


def _tmux(call: Invocation) -> None:
    harmless = """
        -V ls list-sessions list-windows list-panes list-clients list-keys list-buffers kill-session kill-server
        kill-window kill-pane has-session has attach attach-session a detach detach-client display-message display"""
    command = next((text for text in values(call.arguments) if text == "-V" or not text.startswith("-")), "")
    if command not in names(harmless):
        call.wildcard()


PROGRAMS: dict[str, Handler] = by_name(
    {
        "command": _Wrapper(idle="v V"),
        "exec": _Wrapper(Grammar("a")),
        "nice": _Wrapper(_abbreviable("n", "adjustment")),
        "time": _Wrapper(_abbreviable("fo", "format output")),
        "stdbuf": _Wrapper(_abbreviable("ioe", "input output error")),
        "setsid": _Wrapper(),
        "timeout": _Wrapper(_abbreviable("sk", "signal kill-after"), skips_operand=True),
        "ionice": _Wrapper(_abbreviable("cnpPu", "class classdata pid pgid uid"), idle="p P u pid pgid uid"),
        "valgrind firejail bwrap dbus-launch catchsegv": _open_ended(),
        "strace": _open_ended("abeEIoOpPsSuUX"),
        "ltrace": _open_ended("aAeDFlLnopsSuwx"),
        "unshare": _open_ended("SGRwl"),
        "nsenter": _open_ended("tSG"),
        "systemd-run": _open_ended(
            "pEMHu",
            """unit property uid gid setenv working-directory description slice machine host on-calendar
            timer-property path-property socket-property service-type nice""",
        ),
        "pkexec": _Wrapper(Grammar(long="user"), open_ended=True),
        "numactl": _open_ended("CNmpiP"),
        "prlimit": _open_ended("p"),
        "setpriv": _open_ended(
            long="""reuid regid ruid rgid euid egid groups inh-caps ambient-caps bounding-set securebits pdeathsig
            selinux-label apparmor-profile landlock-access landlock-rule"""
        ),
        "torsocks": _open_ended("upaPi"),
        "proxychains proxychains4": _open_ended("f"),
        "xvfb-run": _open_ended("nsfepw", "server-num server-args auth-file error-file xauth-protocol wait"),
        "cgexec": _open_ended("g"),
        "faketime": _Wrapper(Grammar("p"), skips_operand=True, open_ended=True),
        "taskset": _Wrapper(skips_operand=True, idle="p pid", open_ended=True),
        "chrt": _Wrapper(Grammar("TPD"), skips_operand=True, idle="p pid", open_ended=True),
        "builtin nohup busybox toybox": _run_arguments,
        "hyperfine run-parts parallel sem start-stop-daemon": Invocation.wildcard,
        "sudo sudo-rs": _sudo,
        "doas": _doas,
        "env": _env,
        "flock": _flock,
        "chroot": _chroot,
        "watch": _watch,
        "entr": _entr,
        "su runuser": _su,
        "script": _script,
        "xargs": _xargs,
        "perf": _perf,
        "find": _find,
        "sg": _sg,
        "arch": _arch,
        "screen": _screen,
        "tmux": _tmux,
    }
)
