"""What each family of programs launches. `launched` explains the notation."""

import pytest
from support.shell_findings import commands, launched

OPAQUE = "ANY +opaque"
SCRIPT = "; a +analysed"
LINE = "; a"

SHELLS = {
    **dict.fromkeys(["sh -c a", "bash +x -o errexit -lc a b", "eval -- a", "trap a EXIT", "alias x=a"], SCRIPT),
    **dict.fromkeys(["sh <<E\na\nE", "sh -s b <<< a", "sh < f <<< a", "at now <<< a", "chroot /x <<< a"], SCRIPT),
    **dict.fromkeys(["sh", 'sh -c "$x"', 'sh < "f"', "sh <&3", "sh 3< f", "sh <<E\n$x\nE", "eval a $x"], OPAQUE),
    **dict.fromkeys(["sh f", "bash -", "bash -x --version", "sh < f", "sh -c", "eval", "trap - EXIT", "trap a"], ""),
    'sh "$f"': "ANY",
    'alias "$x"': "ANY",
    "sh <<'E'\na \\$x\nE": "; a [*] +analysed",
    "sh <<E\nE": "+analysed",
}
WRAPPERS = {
    **dict.fromkeys(["sudo -u root --preserve-env A=1 a", "sudo --us root -- a", "doas -u x a", "nice -n5 a"], "a"),
    **dict.fromkeys(["env - -u X A=1 a", "timeout -s 9 5 a", "flock -w 1 f a", "chroot /x a", "watch -x a"], "a"),
    **dict.fromkeys(["runuser a -u x", "nohup -- a", "arch -e X=1 -arm64 a", "entr -r a", "exec -a x a"], "a"),
    **dict.fromkeys(["sudo -s a", "flock f -c a", "watch -n 1 a", "entr -s a", "su x --comm a", "sg - g -c a"], SCRIPT),
    **dict.fromkeys(["sudo -e f", "command -v a", "ionice -p 1 a", "taskset -p 1 2", "perf list", "sg g"], ""),
    **dict.fromkeys(["screen -ls", "tmux -2 ls", "tmux -V", "find $x", "env"], ""),
    **dict.fromkeys(["sudo -i", "doas -s", "su", "script f", "chroot /x"], OPAQUE),
    **dict.fromkeys(["strace -o f a", "faketime now a", "chrt -f 1 a", "perf stat -e x a", "nice -n $n a"], "a > ANY"),
    **dict.fromkeys(["valgrind", "parallel a", "screen a", "tmux $x ls", "tmux", "env -S 'a|b' c", "sg $g"], "ANY"),
    "timeout -- $t a": "a > ANY",
    'nice -n "$n" a': "a",
    'nice "$x" a': "<*> a > ANY",
    "env -S 'a \"b c\"' d": "a 'b c' d",
    "xargs -I{} -ifoo a {}": "a {} [*]",
    "xargs": "echo [*]",
    "find . -exec nice a {}/x + -ok b {}": "nice a <*/x> > a <*/x> > b <*>",
}
LAUNCHERS = {
    **dict.fromkeys(["uv -q run --with x a", "uv TOOL run a", "uvx --from=x a", "npm x --foo=1 a", "bun x a"], "a"),
    **dict.fromkeys(["gosu me a", "aws-vault exec me -n -- a", "mise exec node@20 -- a", "nix develop .#x -c a"], "a"),
    **dict.fromkeys(["wsl -e a", "watchexec -n a", "ld-linux-x86-64.so.2 a", "flatpak run --command=a app"], "a"),
    **dict.fromkeys(["npx -yc a", "pnpm exec -c a", "wsl a", "nix-shell -x --run a", "sops exec-env f a b"], LINE),
    **dict.fromkeys(["gcloud beta compute ssh vm --command=a", "nodemon f.js -x a", "fly ssh console -C a"], LINE),
    **dict.fromkeys(["npm run a", "mise exec a", "just --list", "flatpak run app", "nodemon a"], ""),
    **dict.fromkeys(["poetry shell", "nix shell x", "newgrp g", "machinectl shell m", 'npx -c "$x"'], OPAQUE),
    **dict.fromkeys(["npm --version", "gh --help", "npm $x"], "ANY"),
    "npx --foo a": "a > ANY",
    "npx $x a": "a > [*] a > ANY",
    "npx -c 'a | b'": "; a; b +analysed",
}
CONTAINERS = {
    **dict.fromkeys(["docker -H h exec -it c a", "podman exec -l a", "docker compose -f x EXEC -T c a"], "a"),
    **dict.fromkeys(["docker container run --rm -e X image a", "docker run --entrypoint= image a"], "a"),
    **dict.fromkeys(["kubectl -n x exec pod -c y -- a", "oc exec -it pod a", "kubectl debug --foo pod -- a"], "a"),
    **dict.fromkeys(["docker compose run c a", "kubectl run pod a", "docker ps", "docker run image"], ""),
    "docker run --entrypoint x --entrypoint a image b": "a b",
    "docker-compose exec --foo c a": "a > ANY",
}
SSH = {
    **dict.fromkeys(["ssh -p 22 host -t a", "ssh -- host a", "scp -S a f h:", "sftp -o ' proxycommand = a' h"], LINE),
    **dict.fromkeys(["ssh -N -oRemoteCommand=a host", "ssh -No LocalCommand=a host"], LINE),
    **dict.fromkeys(["ssh -N host", "ssh -s host a", "ssh", "scp -oRemoteCommand=a f h:", "ssh -S a -n host"], ""),
    **dict.fromkeys(["ssh host", "ssh -nI lib host", "scp -o PKCS11Provider=x f h:", 'ssh host a "$x"'], OPAQUE),
    'scp -o "$x" f h:': "ANY",
    'ssh "$h" a': "ANY; a +opaque",
    "ssh host <<< a": SCRIPT,
}
GIT = {
    **dict.fromkeys(["git clone -u a x", "git push -- --rec=a", "git rebase -x a", "git grep -Oa x"], LINE),
    **dict.fromkeys(["git submodule foreach --recursive a", "git filter-branch --tree-filter a"], LINE),
    **dict.fromkeys(
        ["git config Core.Pager x", "git config -f f set alias.x y", "git config diff.a.command x"], OPAQUE
    ),
    **dict.fromkeys(["git config core.pager", "git config get alias.x y", "git config alias. x", "git rebase -xa"], ""),
    **dict.fromkeys(["git -ca=b log", "git --config-env a=b log", "git -p $x", 'git config alias.x "$y"'], "ANY"),
    "git bisect run nice a": "nice a > a",
}
INTERPRETERS = {
    **dict.fromkeys(["python3.12 -Bc x", "python -m pytest -c x", "node --test", "perl -", "julia --ev x"], OPAQUE),
    **dict.fromkeys(["R -e x", "Rscript -e x", "bun -e x", "fish -c x", "ruby <<< x", "perl6 -e x"], OPAQUE),
    **dict.fromkeys(["python f -c x", "python -m x", "node -v", "ruby < f", "Rscript", "fish -", "perl6 -c"], ""),
    'python "$f"': "ANY",
}
TEXT_TOOLS = {
    **dict.fromkeys(["awk '/a|b/'", "awk 'system (x)'", "awk -e 1 -e @load", "awk --lo x 1", 'awk -- "$p"'], OPAQUE),
    **dict.fromkeys(["awk 'a || mysystem(b)'", "awk -f f '|'", "sed --sandbox e", "sed -f f e"], ""),
    **dict.fromkeys(
        ["sed s/a/b/ge", "sed -n '1,/a/I!e x'", "sed s/a/b", "sed 1", "sed 's/[/]/e/'", "sed -e p -e K"], OPAQUE
    ),
    **dict.fromkeys([r"sed '\,a,{s|\||e|2g;y/e/f/;q5}'", "sed 'a e\\\ne'", "sed ':e;b e;#e'", "sed -ie p"], ""),
}
TOOLS = {
    **dict.fromkeys(["vim", "ed", "emacs f", "emacs -batch --ev x", "gdb -batch -ev x", "gdb", "deno eval x"], OPAQUE),
    **dict.fromkeys(["deno run -", "crystal eval", "erl", "erl -eval x", "make -E x", "make -f -", "crontab"], OPAQUE),
    **dict.fromkeys(
        ["nc -e", "ncat --lua-exec f", "openssl x -engine", "ssh-keygen -vD x", "puppet apply -e x"], OPAQUE
    ),
    **dict.fromkeys(["salt x cmd.exec_code y", "cmd //C x", "cmd", "pwsh", "pwsh -nop -ec x", "pwsh -ep"], OPAQUE),
    **dict.fromkeys(["pwsh -File -", "powershell x", "pwsh.exe -what", "pwsh /Com x", 'pwsh "$x"'], OPAQUE),
    **dict.fromkeys(
        ["nano -s a", "tar cfI f a d", "tar -xI a", "tar --to-c=a", "tar --checkpoint-action=exec=a"], LINE
    ),
    **dict.fromkeys(["rsync -ave a", "rsync --rs a", "rsync --rsync-path=a", "zip -TT a", "man -Pa", "nc -ea"], LINE),
    **dict.fromkeys(["socat - exec:a,pty", "ansible x -m ansible.builtin.shell -a a", "salt x cmd.run a"], LINE),
    **dict.fromkeys(["less '+!a'", "ncat --sh-exec=a", "socat SYSTEM:a", "sqlite3 f '1;\n .shell a'"], SCRIPT),
    **dict.fromkeys([r"psql -c '\! a'", "mysql -e 'SYSTEM a'"], SCRIPT),
    **dict.fromkeys(["ed < f", "emacs --script f", "gdb --batch", "deno run f", "make -j a", "at -l", "crontab f"], ""),
    **dict.fromkeys(["tar -- -I a", "ansible x -m copy -a a", "less +G", "pwsh -ep x f -c", "pwsh /x", "pwsh -v"], ""),
    **dict.fromkeys(['make -f "$f" < g', "powershell -v 2 -f x", "less a*"], ""),
    **dict.fromkeys(["make $x", "less $f", "nc $h", "socat $x", "psql $x", "cmd $x /c"], "ANY"),
}
ENVIRONMENT = {
    **dict.fromkeys(["PAGER=a x", "EDITOR=a x"], LINE),
    **dict.fromkeys(["ENV=prod x", 'PAGER="$p" x', "GIT_CONFIG_KEY_0=k x"], OPAQUE),
    **dict.fromkeys(["LD_PRELOAD= x", "pager=a x"], ""),
    'PAGER="" x': "+analysed",
    "PAGER='a > f' x": SCRIPT,
    "sudo LD_PRELOAD=f x": "x > ANY +opaque",
}
CASES = SHELLS | WRAPPERS | LAUNCHERS | CONTAINERS | SSH | GIT | INTERPRETERS | TEXT_TOOLS | TOOLS | ENVIRONMENT


@pytest.mark.parametrize("line", CASES)
def test_what_a_program_launches(line):
    assert launched(line) == CASES[line]


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("git -C d --no-pager --git-dir x push -f", "git push -f"),
        ("git --version", "git --version"),
        ("export 'PAGER=a' EDITOR='b'", "b"),
        ("export LD_PRELOAD=f; PAGER=a; EDITOR=(b)", "ANY; a"),
        ("x b; alias x='x a'", "x b; x a b; alias 'x=x a'; x a; x a a"),
        ("alias x=a; sudo x $y", "alias x=a; a; sudo x [*] > x [*] > ANY"),
    ],
)
def test_whole_lines(line, found):
    assert commands(line) == found
