"""Interpreters of other languages. Their code cannot be analysed, so all that matters is whether it is inline."""

from typing import NamedTuple

from kdeps_test.policy.commands.options import Grammar
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name

# These are also known with a version after the name, as in `python3.12`.
VERSIONED = ("python", "pypy", "node", "nodejs", "ruby", "perl", "php", "lua", "luajit", "tclsh", "wish")


class _Interpreter(NamedTuple):
    """An interpreter. Its `code` options carry code, and with a `quiet` one it does not read its standard input."""

    grammar: Grammar
    code: str = ""
    quiet: str = ""
    has_prompt: bool = True
    dash_is_stdin: bool = True

    def __call__(self, call: Invocation) -> None:
        reading = call.read(self.grammar)
        reads_stdin = self.has_prompt
        if reading.operands:
            reads_stdin = self.dash_is_stdin and reading.first_operand == "-"
        if code := reading.named(self.code):
            call.opaque(("--" if code[0].long else "-") + code[0].name)
        elif reads_stdin and not reading.has(self.quiet, exact=True):
            call.foreign_stdin()


PROGRAMS: dict[str, Handler] = by_name(
    {
        "python pypy": _Interpreter(Grammar(short="cmWXQ"), code="c", quiet="m V version h help"),
        "node nodejs": _Interpreter(
            Grammar(
                short="eprC", long="eval print require import loader experimental-loader input-type conditions title"
            ),
            code="e p eval print",
            quiet="v version h help c check",
        ),
        "bun": _Interpreter(Grammar(short="e", long="eval print"), code="e eval print", has_prompt=False),
        "ruby": _Interpreter(Grammar(short="eIrCE"), code="e", quiet="v version h help"),
        "perl": _Interpreter(Grammar(short="eEM"), code="e E", quiet="v V version c"),
        "php": _Interpreter(Grammar(short="rBREcdfzStF"), code="r B R E", quiet="S v version h help i m l f"),
        "lua luajit": _Interpreter(Grammar(short="el"), code="e", quiet="v"),
        "rscript": _Interpreter(Grammar(short="e"), code="e", quiet="version help", has_prompt=False),
        "r": _Interpreter(Grammar(short="ef", long="file"), code="e", quiet="version help f file"),
        "osascript": _Interpreter(Grammar(short="el"), code="e"),
        "expect": _Interpreter(Grammar(short="cfbD"), code="c", quiet="f b"),
        "tclsh wish jjs jshell": _Interpreter(Grammar()),
        "julia": _Interpreter(
            Grammar(
                short="eEtpLCJ",
                long="""eval print threads project procs load sysimage cpu-target home startup-file history-file
                optimize check-bounds depwarn compile machine-file banner color code-coverage
                track-allocation math-mode heap-size-hint gcthreads""",
                abbreviable=True,
            ),
            code="e E eval print",
            quiet="v version h help",
        ),
        "octave": _Interpreter(
            Grammar(
                long="eval path exec-path image-path info-file info-program doc-cache-file texi-macros-file",
                abbreviable=True,
            ),
            code="eval",
            quiet="v version h help",
        ),
        "octave-cli": _Interpreter(
            Grammar(long="eval path exec-path", abbreviable=True), code="eval", quiet="v version h help"
        ),
        "gnuplot": _Interpreter(Grammar(short="ec"), code="e", quiet="c V version h help"),
        "ghc": _Interpreter(Grammar(short="eo"), code="e", has_prompt=False),
        "ghci swift pry": _Interpreter(Grammar(short="e"), code="e"),
        "elixir": _Interpreter(
            Grammar(short="er", long="eval require sname name cookie erl pa pz"), code="e eval", has_prompt=False
        ),
        "iex": _Interpreter(Grammar(long="eval sname name cookie erl dot-iex remsh"), code="eval"),
        "scala": _Interpreter(Grammar(short="ecj", long="execute classpath cp"), code="e execute"),
        "scala-cli": _Interpreter(
            Grammar(short="e", long="execute-scala execute-java execute-script"),
            code="e execute-scala execute-java execute-script",
            has_prompt=False,
        ),
        "kotlinc": _Interpreter(Grammar(short="ed", long="expression script"), code="e expression"),
        "kotlin": _Interpreter(Grammar(short="ec", long="expression classpath cp howtorun"), code="e expression"),
        "groovy": _Interpreter(Grammar(short="ec", long="classpath encoding"), code="e", has_prompt=False),
        "groovysh": _Interpreter(Grammar(short="e", long="evaluate classpath"), code="e evaluate"),
        "clojure clj": _Interpreter(Grammar(short="eiSA", long="eval init"), code="e eval"),
        "guile": _Interpreter(Grammar(short="celsLx"), code="c e", quiet="s l"),
        "racket": _Interpreter(
            Grammar(short="eftrlpk", long="eval load require lib main require-script"),
            code="e eval",
            quiet="f t r load require require-script",
        ),
        "sbcl": _Interpreter(
            Grammar(long="eval load script core dynamic-space-size control-stack-size userinit sysinit"),
            code="eval",
            quiet="load script",
        ),
        "raku perl6 rakudo": _Interpreter(Grammar(short="eIM"), code="e", quiet="v version h help c"),
        "qjs": _Interpreter(Grammar(short="eI", long="eval include memory-limit stack-size"), code="e eval"),
        "csi": _Interpreter(
            Grammar(short="epPsR", long="eval print pretty-print script"),
            code="e p P eval print pretty-print",
            quiet="s script",
        ),
        "swipl": _Interpreter(Grammar(short="gtlsfFx"), code="g t", quiet="l s f x"),
        "jrunscript": _Interpreter(Grammar(short="efl"), code="e", quiet="f"),
        "irb": _Interpreter(Grammar(short="I"), quiet="v version"),
        "chef-apply": _Interpreter(
            Grammar(short="el", long="execute log_level", abbreviable=True), code="e execute", has_prompt=False
        ),
        "fish csh tcsh rc elvish nu xonsh ion osh ysh oil murex": _Interpreter(
            Grammar(short="cCi", long="command init-command"), code="c C command init-command", dash_is_stdin=False
        ),
    }
)
