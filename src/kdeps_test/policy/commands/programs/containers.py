"""Docker, Podman and Kubernetes. A command in a container counts as if it ran here."""

from kdeps_test.policy.commands.analysis import Layer, Word
from kdeps_test.policy.commands.options import Grammar, after_dashes, last, search, search_values, values, with_text
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name
from kdeps_test.policy.commands.programs.launchers import after_subcommand

_ENGINE = Grammar(
    short_flags="Dv",
    short="Hcl",
    long_flags="debug tls tlsverify version help remote syslog",
    long="""host context config log-level tlscacert tlscert tlskey url connection identity root runroot
    storage-driver storage-opt cgroup-manager events-backend hooks-dir network-cmd-path runtime tmpdir
    volumepath module log-driver imagestore db-backend cni-config-dir conmon network-config-dir out ssh
    transient-store""",
)
_EXEC = Grammar(
    short_flags="ditl",
    short="euw",
    long_flags="detach interactive tty privileged latest help",
    long="detach-keys env env-file user workdir preserve-fds preserve-fd cidfile",
)
_RUN = Grammar(
    short_flags="ditPq",
    short="aceElmpuvwh",
    long_flags="""detach interactive tty init no-healthcheck oom-kill-disable privileged publish-all quiet read-only
    rm sig-proxy disable-content-trust help replace env-host unsetenv-all read-only-tmpfs http-proxy
    tls-verify rmi no-hosts no-hostname""",
    long="""add-host annotation attach blkio-weight blkio-weight-device cap-add cap-drop cgroup-parent cgroupns
    cidfile cpu-count cpu-percent cpu-period cpu-quota cpu-rt-period cpu-rt-runtime cpu-shares cpus
    cpuset-cpus cpuset-mems detach-keys device device-cgroup-rule device-read-bps device-read-iops
    device-write-bps device-write-iops dns dns-option dns-search domainname entrypoint env env-file
    expose gpus group-add health-cmd health-interval health-retries health-start-period
    health-start-interval health-timeout hostname io-maxbandwidth io-maxiops ip ip6 ipc isolation
    kernel-memory label label-file link link-local-ip log-driver log-opt mac-address memory
    memory-reservation memory-swap memory-swappiness mount name network net network-alias net-alias
    oom-score-adj pid pids-limit platform publish pull restart runtime security-opt shm-size stop-signal
    stop-timeout storage-opt sysctl tmpfs ulimit user userns uts volume volume-driver volumes-from
    workdir pod arch os variant secret hooks-dir tz umask uidmap gidmap subuidname subgidname systemd
    image-volume preserve-fds personality pidfile requires seccomp-policy sdnotify timeout passwd-entry
    group-entry chrootdirs init-path conmon-pidfile decryption-key creds authfile cert-dir env-merge
    unsetenv cgroups cgroup-conf retry retry-delay health-on-failure health-log-destination
    health-max-log-count health-max-log-size health-startup-cmd health-startup-interval
    health-startup-retries health-startup-success health-startup-timeout log-level pod-id-file rdt-class
    shm-size-systemd hostuser""",
)
_COMPOSE = Grammar(
    short="fp",
    long_flags="compatibility dry-run all-resources verbose help version podman-build-args no-ansi no-cleanup no-pod",
    long="""file project-name project-directory env-file profile ansi progress parallel podman-args
    podman-run-args podman-exec-args in-pod pod-args""",
)
_COMPOSE_EXEC = Grammar(
    short_flags="dTit",
    short="euw",
    long_flags="detach no-TTY no-tty privileged interactive tty help dry-run",
    long="env index user workdir",
)
_KUBECTL = Grammar(
    short_flags="itqh",
    short="nscfv",
    long_flags="""stdin tty quiet help insecure-skip-tls-verify match-server-version disable-compression
    warnings-as-errors all-namespaces""",
    long="""namespace context cluster user server kubeconfig token as as-group as-uid request-timeout cache-dir
    certificate-authority client-certificate client-key tls-server-name username password profile
    profile-output v vmodule log-dir log-file container filename pod-running-timeout log-flush-frequency
    kuberc config""",
)


def _engine(call: Invocation) -> None:
    words = _after_options(call, _ENGINE, call.arguments)
    if rest := after_subcommand(words, "exec, container exec"):
        _exec(call, _EXEC, rest)
    elif rest := after_subcommand(words, "run, create, container run, container create"):
        _run(call, rest)
    elif rest := after_subcommand(words, "compose"):
        _compose(call, rest)


def _compose(call: Invocation, words: Layer | None = None) -> None:
    if rest := after_subcommand(_after_options(call, _COMPOSE, call.arguments if words is None else words), "exec"):
        _exec(call, _COMPOSE_EXEC, rest)


def _after_options(call: Invocation, grammar: Grammar, words: Layer) -> Layer:
    return words[call.candidates(grammar, words)[-1] :]


def _exec(call: Invocation, grammar: Grammar, words: Layer) -> None:
    starts = call.candidates(grammar, words)
    names_container = not any(search(words, "l latest" if call.name == "podman" else "latest", starts[-1]))
    skipped = 1 if names_container else 0
    call.run(*(words[start + skipped :] for start in starts))


def _run(call: Invocation, words: Layer) -> None:
    images = call.candidates(_RUN, words)
    entrypoint = last(search_values(words, "entrypoint", images[-1]))
    front = (entrypoint,) if entrypoint and entrypoint.text else ()
    call.run(*(front + words[image + 1 :] for image in images if image < len(words)))
    for wanted, host_path in (("v volume", _volume_path), ("mount", _mount_path)):
        for value in search_values(words, wanted, images[-1]):
            call.effects.embedded.append(with_text(value, host_path(value)) if value.fixed else value)


def _volume_path(volume: Word) -> str:
    """The folder on this machine that `-v` mounts; empty for a named volume."""
    source = volume.text.partition(":")[0]
    return source if "/" in source or source.startswith((".", "~")) else ""


def _mount_path(mount: Word) -> str:
    source, is_bind = "", False
    for item in mount.text.split(","):
        key, _, value = item.partition("=")
        if key.lower() in ("source", "src"):
            source = value
        is_bind |= item.lower() == "type=bind"
    return source if is_bind or source.startswith(("/", ".", "~")) else ""


def _kubectl(call: Invocation) -> None:
    words = _after_options(call, _KUBECTL, call.arguments)
    rest = after_subcommand(words, "exec, run, debug") or ()
    if "--" in values(rest):
        call.run(after_dashes(rest))
    elif after_subcommand(words, "exec"):
        call.run(*(rest[pod + 1 :] for pod in call.candidates(_KUBECTL, rest)))


PROGRAMS: dict[str, Handler] = by_name(
    {"docker podman": _engine, "docker-compose podman-compose": _compose, "kubectl oc": _kubectl}
)
