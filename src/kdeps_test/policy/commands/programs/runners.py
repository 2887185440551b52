"""Programs that run a command with secrets, in a sandbox, on another machine or under supervision."""

from kdeps_test.policy.commands.programs.invocation import Handler, by_name
from kdeps_test.policy.commands.programs.launchers import Launcher, Subcommands

DYNAMIC_LOADER = Launcher(
    long_flags="list verify inhibit-cache list-tunables list-diagnostics help version",
    long="library-path inhibit-rpath audit preload argv0 glibc-hwcaps-prepend glibc-hwcaps-mask",
)

PROGRAMS: dict[str, Handler] = by_name(
    {
        "aws-vault": Subcommands(
            Launcher(long_flags="debug", long="backend prompt keychain pass-dir pass-cmd pass-prefix file-dir"),
            {
                "exec": Launcher(
                    short_flags="ns",
                    short="dt",
                    long_flags="no-session server ec2-server ecs-server lazy json stdout",
                    long="duration mfa-token region prompt",
                    skip=True,
                )
            },
        ),
        "box64 box86": Launcher(),
        "caffeinate": Launcher(short_flags="dimsu", short="tw"),
        "chamber": Subcommands(
            Launcher(), {"exec": Launcher(long_flags="strict pristine", long="strict-value backend", dashes=True)}
        ),
        "chpst": Launcher(short_flags="vP012", short="uUbe/nlLmdofpcrt"),
        "chronic": Launcher(short_flags="ev"),
        "daemonize": Launcher(short_flags="v", short="ceEoplu"),
        "dbus-run-session": Launcher(long_flags="help version", long="config-file dbus-daemon"),
        "distrobox": Subcommands(
            Launcher(),
            {
                "enter": Launcher(
                    short_flags="TVhv",
                    short="ne",
                    long_flags="no-tty no-workdir clean-path dry-run verbose help version root",
                    long="name additional-flags",
                    dashes=True,
                )
            },
        ),
        "doppler": Subcommands(
            Launcher(),
            {
                "run": Launcher(
                    short_flags="p",
                    short="c",
                    long_flags="""preserve-env fallback-only fallback-readonly no-fallback forward-signals silent
                    debug no-check-version watch mount-template no-exit-on-write""",
                    long="""project config command token fallback fallback-passphrase mount mount-format
                    mount-max-reads name-transformer only-secrets api-host configuration scope
                    passphrase""",
                    line="command",
                )
            },
        ),
        "dotenv": Subcommands(
            Launcher(short_flags="q", short="fe", long_flags="quiet override no-override", long="file export"),
            {"run": Launcher(long_flags="override no-override")},
        ),
        "dotenvx": Subcommands(
            Launcher(),
            {
                "run": Launcher(
                    short_flags="q",
                    short="fe",
                    long_flags="overload strict quiet verbose debug ignore",
                    long="env-file env env-keys-file env-vault-file convention log-level",
                )
            },
        ),
        "dumb-init": Launcher(
            short_flags="cvVh",
            short="r",
            long_flags="single-child verbose version help setsid no-setsid",
            long="rewrite",
        ),
        "fakechroot": Launcher(
            short_flags="hv",
            short="elcds",
            long_flags="use-system-libs help version",
            long="environment lib config-dir bindir",
        ),
        "fakeroot": Launcher(
            short_flags="uhv", short="lsi", long_flags="unknown-is-real help version", long="lib faked"
        ),
        "flatpak": Subcommands(
            Launcher(),
            {
                "run": Launcher(
                    short_flags="hvd",
                    long_flags="""user system devel no-session-bus session-bus no-a11y-bus a11y-bus sandbox
                    log-session-bus log-system-bus log-a11y-bus die-with-parent no-documents-portal
                    file-forwarding clear-env parent-expose-pids parent-share-pids verbose help""",
                    long="""command branch arch runtime runtime-version commit runtime-commit cwd app-path
                    usr-path filesystem nofilesystem share unshare socket nosocket device nodevice allow
                    disallow env unset-env env-fd own-name talk-name no-talk-name system-own-name
                    system-talk-name system-no-talk-name add-policy remove-policy persist instance-id-fd
                    installation parent-pid""",
                    program="command",
                )
            },
        ),
        "fly flyctl": Subcommands(Launcher(), {"ssh console": Launcher(no_run=True, stdin=True, line="C command")}),
        "gcloud": Subcommands(
            Launcher(),
            {
                """compute ssh, alpha compute ssh, beta compute ssh, compute tpus tpu-vm ssh, cloud-shell
                ssh, workstations ssh""": Launcher(no_run=True, stdin=True, line="command")
            },
        ),
        "gh": Subcommands(
            Launcher(),
            {
                "codespace ssh, cs ssh": Launcher(
                    short_flags="d",
                    short="cR",
                    long_flags="config debug help",
                    long="codespace repo repo-owner profile server-port debug-file",
                    dashes=True,
                )
            },
        ),
        "gosu su-exec": Launcher(skip=True),
        "heroku": Subcommands(
            Launcher(),
            {
                "run, run:detached": Launcher(
                    short_flags="x",
                    short="arse",
                    long_flags="exit-code no-tty no-notify help",
                    long="app remote size env type",
                )
            },
        ),
        "ifne": Launcher(short_flags="n"),
        "infisical": Subcommands(
            Launcher(),
            {
                "run": Launcher(
                    long_flags="expand include-imports recursive silent watch",
                    long="env projectId path token domain command tags watch-interval",
                    line="command",
                )
            },
        ),
        "keyctl": Subcommands(Launcher(), {"session": Launcher(skip=True)}),
        "launchctl": Subcommands(Launcher(), {"submit": Launcher(short_flags="p", short="leo", dashes=True)}),
        "lckdo": Launcher(short_flags="qw", skip=True),
        "linux32 linux64": Launcher(
            short_flags="vRFLXBIST3h", long_flags="addr-no-randomize 3gb 4gb uname-2.6 verbose"
        ),
        "lxc incus": Subcommands(
            Launcher(),
            {
                "exec": Launcher(
                    short_flags="tTh",
                    long_flags="force-interactive force-noninteractive help",
                    long="env cwd user group mode project",
                    skip=True,
                )
            },
        ),
        "machinectl": Subcommands(
            Launcher(), {"shell": Launcher(short="EM", long="setenv uid machine", skip=True, stdin=True)}
        ),
        "mosh": Launcher(
            short_flags="an46",
            short="p",
            long_flags="local no-init no-ssh-pty ssh-pty help version",
            long="client server ssh predict port family bind-server experimental-remote-ip predict-overwrite",
            skip=True,
            line="ssh server",
        ),
        "newgrp": Launcher(no_run=True, stdin=True),
        "nodemon": Launcher(
            short_flags="qvIV",
            short="xewidC",
            long_flags="""quiet verbose legacy-watch no-stdin no-update-notifier on-change-only spawn no-colours dump
            help version""",
            long="exec ext watch ignore delay config signal cwd",
            no_run=True,
            line="x exec",
        ),
        "nq": Launcher(short_flags="ctq"),
        "nsjail": Launcher(dashes=True),
        "op": Subcommands(
            Launcher(long_flags="debug no-color iso-timestamps", long="account config session cache format encoding"),
            {"run": Launcher(long_flags="no-masking help", long="env-file environment")},
        ),
        "please": Launcher(short_flags="elnpwh", short="udgrtc", long_flags="help version"),
        "proot": Launcher(
            short_flags="0vVhiSR",
            short="rbmwqk",
            long_flags="root-id verbose version help link2symlink kill-on-exit",
            long="rootfs bind mount pwd cwd qemu kernel-release",
        ),
        "railway": Subcommands(
            Launcher(), {"run": Launcher(short="se", long_flags="no-local help", long="service environment")}
        ),
        "rr": Subcommands(
            Launcher(),
            {
                "record": Launcher(
                    short_flags="nhciuMw",
                    short="bpsteo",
                    long_flags="no-syscall-buffer chaos ignore-nested num-cpu-ticks wait disable-cpuid-features asan",
                    long="output-trace-dir env bind-to-cpu syscall-buffer-size trace-id tid",
                )
            },
        ),
        "run0": Launcher(
            short_flags="h",
            short="ugD",
            long_flags="no-ask-password background help version empower pty pipe via-shell",
            long="""user group nice chdir setenv property description slice slice-inherit unit machine
            shell-prompt-prefix lightweight area""",
        ),
        "sandbox-exec": Launcher(short="fpnD"),
        "setarch": Launcher(
            short_flags="vRFLXBIST3h",
            long_flags="""addr-no-randomize fdpic-funcptrs mmap-page-zero addr-compat-layout 32bit read-implies-exec
            short-inode whole-seconds sticky-timeouts 3gb 4gb uname-2.6 verbose list help version""",
            skip=True,
        ),
        "snap": Subcommands(
            Launcher(), {"run": Launcher(long_flags="strace gdbserver experimental-gdbserver trace-exec debug-log")}
        ),
        "sops": Subcommands(
            Launcher(),
            {
                "exec-env": Launcher(
                    long_flags="background pristine same-process", long="user", skip=True, operand_is_line=True
                ),
                "exec-file": Launcher(
                    long_flags="background no-fifo",
                    long="user filename output-type input-type",
                    skip=True,
                    operand_is_line=True,
                ),
            },
        ),
        "ssh-agent": Launcher(short_flags="cDdk", short="aEOPt"),
        "tini": Launcher(short_flags="hsvglwV", short="pe"),
        "toolbox": Subcommands(
            Launcher(),
            {
                "run": Launcher(short="cdr", long="container distro release preserve-fds"),
                "enter": Launcher(short="cdr", long="container distro release", no_run=True, stdin=True),
            },
        ),
        "unbuffer": Launcher(short_flags="p"),
        "vagrant": Subcommands(
            Launcher(),
            {
                "ssh": Launcher(
                    short_flags="pth",
                    short="c",
                    long_flags="plain tty no-tty help",
                    long="command",
                    no_run=True,
                    stdin=True,
                    line="c command",
                )
            },
        ),
        "watchexec": Launcher(
            short_flags="rcnopNqvWh",
            short="wefisdEj",
            long_flags="""restart clear postpone notify no-vcs-ignore no-project-ignore no-global-ignore
            no-default-ignore no-discover-ignore ignore-nothing no-meta no-environment no-process-group
            only-emit-events print-events quiet bell timings manual wrap-process help version verbose""",
            long="""watch exts filter ignore signal debounce shell env delay-run poll project-origin workdir
            stop-signal stop-timeout on-busy-update emit-events-to filter-file ignore-file fs-events
            watch-file watch-non-recursive log-file color socket filter-prog timeout""",
            joined_unless="n",
        ),
        "with-lock-ex": Launcher(short_flags="qwf", skip=True),
        "wsl": Launcher(
            short_flags="e",
            short="du",
            long_flags="exec system help",
            long="distribution user cd shell-type distribution-id",
            joined_unless="e exec",
        ),
    }
)
