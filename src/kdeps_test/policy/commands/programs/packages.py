"""Package and version managers that run a command in their environment."""

from kdeps_test.policy.commands.programs.invocation import Handler, by_name
from kdeps_test.policy.commands.programs.launchers import Launcher, Subcommands

_UV_TOOL = Launcher(
    short_flags="qvh",
    short="wp",
    long_flags="""isolated quiet verbose offline no-cache native-tls no-progress preview no-config reinstall refresh
    upgrade compile-bytecode no-build no-binary no-build-isolation no-sources help managed-python
    no-managed-python lfs""",
    long="""from with with-editable with-requirements python index default-index index-url extra-index-url
    find-links cache-dir config-file color python-preference index-strategy keyring-provider resolution
    prerelease exclude-newer link-mode constraints overrides build-constraints env-file""",
)
_SHELL = Launcher(long_flags="pure quiet verbose fancy", no_run=True, stdin=True)
_NPX = Launcher(
    short_flags="yq",
    short="pcw",
    long_flags="""yes no quiet silent include-workspace-root workspaces ignore-scripts prefer-online prefer-offline
    offline""",
    long="package call workspace prefix registry userconfig cache loglevel node-options shell",
    line="c call",
)
_BUNX = Launcher(short="p", long_flags="bun verbose silent no-install", long="package")
BUN = Subcommands(Launcher(), {"x": _BUNX})

PROGRAMS: dict[str, Handler] = by_name(
    {
        "asdf": Subcommands(Launcher(), {"exec": Launcher()}),
        "bundle": Subcommands(
            Launcher(long_flags="no-color verbose retry"),
            {"exec": Launcher(long_flags="keep-file-descriptors", long="gemfile")},
        ),
        "bunx": _BUNX,
        "conda mamba micromamba": Subcommands(
            Launcher(),
            {
                "run": Launcher(
                    short="np",
                    long_flags="no-capture-output live-stream debug-wrapper-scripts attach detach clean-env",
                    long="name prefix cwd label env root-prefix",
                )
            },
        ),
        "devbox": Subcommands(
            Launcher(),
            {
                "shell": _SHELL,
                "run": Launcher(
                    short_flags="qh",
                    short="ce",
                    long_flags="quiet help pure list omit-nix-env recompute",
                    long="config env env-file environment",
                ),
            },
        ),
        "direnv": Subcommands(Launcher(), {"exec": Launcher(skip=True)}),
        "gem": Subcommands(
            Launcher(), {"exec": Launcher(short_flags="gv", long_flags="conservative verbose", long="version gem")}
        ),
        "hatch": Subcommands(
            Launcher(
                short_flags="vqh",
                short="e",
                long_flags="verbose quiet interactive no-interactive no-color",
                long="env project data-dir cache-dir config",
            ),
            {"run": Launcher(), "shell": _SHELL},
        ),
        "just": Launcher(no_run=True, rest="command"),
        "mise": Subcommands(
            Launcher(
                short_flags="vqy", short="C", long_flags="verbose quiet yes raw silent", long="cd env jobs", move="C cd"
            ),
            {
                "exec, x": Launcher(
                    short_flags="j",
                    short="c",
                    long_flags="fresh-env no-prepare raw",
                    long="command jobs",
                    dashes=True,
                    line="c command",
                )
            },
        ),
        "nix": Subcommands(
            Launcher(
                long_flags="impure offline refresh show-trace verbose quiet",
                long="extra-experimental-features experimental-features option",
            ),
            {
                "develop, shell": Launcher(
                    short="ikf",
                    long_flags="""impure offline refresh show-trace verbose quiet ignore-environment keep-going
                    no-write-lock-file recreate-lock-file""",
                    long="""keep unset file expr phase profile override-input inputs-from reference-lock-file
                    output-lock-file arg argstr set-env-var""",
                    no_run=True,
                    stdin=True,
                    rest="c command",
                )
            },
        ),
        "nix-shell": Launcher(
            short_flags="p",
            short="AIj",
            long_flags="pure impure packages keep-going show-trace",
            long="run command attr arg argstr keep include expr option max-jobs cores",
            no_run=True,
            stdin=True,
            line="run command",
        ),
        "npm": Subcommands(
            Launcher(
                short_flags="gdsq",
                short="Cw",
                long_flags="""global silent quiet loglevel-silent yes no workspaces include-workspace-root offline
                prefer-offline prefer-online""",
                long="prefix workspace registry userconfig globalconfig cache loglevel node-options shell",
            ),
            {"exec, x": _NPX},
        ),
        "npx": _NPX,
        "pdm": Subcommands(
            Launcher(short_flags="vqIh", long_flags="verbose quiet ignore-python pep582 help"),
            {
                "run": Launcher(
                    short_flags="gvql",
                    short="p",
                    long_flags="global verbose quiet list json site-packages recreate skip",
                    long="project venv",
                )
            },
        ),
        "pipenv": Subcommands(
            Launcher(long_flags="verbose quiet clear site-packages no-site-packages", long="python"),
            {"run": Launcher(), "shell": _SHELL},
        ),
        "pnpm": Subcommands(
            Launcher(
                short_flags="rwsh",
                short="FC",
                long_flags="""recursive workspace-root silent help aggregate-output stream parallel no-bail bail
                resume-from-last include-workspace-root fail-if-no-match""",
                long="""filter filter-prod dir reporter loglevel test-pattern changed-files-ignore-pattern
                workspace-concurrency resume-from""",
                move="C dir",
            ),
            {
                "exec": Launcher(
                    short_flags="rc",
                    long_flags="recursive parallel no-reporter-hide-prefix reverse shell-mode report-summary silent",
                    long="workspace-concurrency resume-from",
                    joined_if="c shell-mode",
                ),
                "dlx": Launcher(
                    short_flags="c",
                    long_flags="shell-mode silent",
                    long="package allow-build",
                    joined_if="c shell-mode",
                ),
            },
        ),
        "poetry": Subcommands(
            Launcher(
                short_flags="qvnhV",
                short="CP",
                long_flags="quiet verbose no-interaction no-ansi ansi no-plugins no-cache help version",
                long="directory project",
            ),
            {"run": Launcher(), "shell": _SHELL},
        ),
        "uv": Subcommands(
            Launcher(
                short_flags="qvhVn",
                long_flags="""quiet verbose offline no-offline no-cache native-tls no-progress preview no-preview
                no-config managed-python no-managed-python no-python-downloads help version system-certs""",
                long="directory project cache-dir config-file color python-preference allow-insecure-host",
                move="directory",
            ),
            {
                "run": Launcher(
                    short_flags="qvmsh",
                    short="wp",
                    long_flags="""no-sync frozen locked isolated all-extras no-extra all-packages all-groups no-dev
                    dev no-default-groups no-project module script gui-script active no-active exact
                    no-editable no-env-file only-dev quiet verbose offline no-cache native-tls
                    no-progress preview no-config reinstall refresh upgrade compile-bytecode no-build
                    no-binary no-build-isolation no-sources help managed-python no-managed-python""",
                    long="""with with-editable with-requirements env-file python package extra group only-group
                    no-group index default-index index-url extra-index-url find-links directory project
                    cache-dir config-file color python-preference index-strategy keyring-provider
                    resolution prerelease exclude-newer link-mode upgrade-package reinstall-package
                    refresh-package no-binary-package no-build-package config-setting python-platform
                    max-recursion-depth""",
                    move="directory",
                ),
                "tool run": _UV_TOOL,
            },
        ),
        "uvx": _UV_TOOL,
        "yarn": Subcommands(
            Launcher(long_flags="silent verbose offline prefer-offline"),
            {"exec": Launcher(), "dlx": Launcher(short_flags="q", short="p", long_flags="quiet", long="package")},
        ),
    }
)
