# What a program launches. Each family maps an expected result to the lines that give it.
#
# A result leaves out the command as written. `>` stands between layers and `;` before each further command.
# ANY is the wildcard layer, <...> one unknown word, and [...] any number of them.
# +analysed and +opaque each stand for one piece of inline code.

shells:
  '; a +analysed':
    - sh -c a
    - bash +x -o errexit -lc a b
    - eval -- a
    - trap a EXIT
    - alias x=a
    - "sh <<E\na\nE"
    - sh -s b <<< a
    - sh < f <<< a
    - at now <<< a
    - chroot /x <<< a
  'ANY +opaque':
    - sh
    - sh -c "$x"
    - sh < "f"
    - sh <&3
    - sh 3< f
    - "sh <<E\n$x\nE"
    - eval a $x
  '':
    - sh f
    - bash -
    - bash -x --version
    - sh < f
    - sh -c
    - eval
    - trap - EXIT
    - trap a
  'ANY':
    - sh "$f"
    - alias "$x"
  '; a [*] +analysed':
    - "sh <<'E'\na \\$x\nE"
  '+analysed':
    - "sh <<E\nE"

wrappers:
  'a':
    - sudo -u root --preserve-env A=1 a
    - sudo --us root -- a
    - doas -u x a
    - nice -n5 a
    - env - -u X A=1 a
    - timeout -s 9 5 a
    - flock -w 1 f a
    - chroot /x a
    - watch -x a
    - runuser a -u x
    - nohup -- a
    - arch -e X=1 -arm64 a
    - entr -r a
    - exec -a x a
    - nice -n "$n" a
  '; a +analysed':
    - sudo -s a
    - flock f -c a
    - watch -n 1 a
    - entr -s a
    - su x --comm a
    - sg - g -c a
  '':
    - sudo -e f
    - command -v a
    - ionice -p 1 a
    - taskset -p 1 2
    - perf list
    - sg g
    - screen -ls
    - tmux -2 ls
    - tmux -V
    - find $x
    - env
  'ANY +opaque':
    - sudo -i
    - doas -s
    - su
    - script f
    - chroot /x
  'a > ANY':
    - strace -o f a
    - faketime now a
    - chrt -f 1 a
    - perf stat -e x a
    - nice -n $n a
    - timeout -- $t a
  'ANY':
    - valgrind
    - parallel a
    - screen a
    - tmux $x ls
    - tmux
    - env -S 'a|b' c
    - sg $g
  '<*> a > ANY':
    - nice "$x" a
  "a 'b c' d":
    - env -S 'a "b c"' d
  'a {} [*]':
    - xargs -I{} -ifoo a {}
  'echo [*]':
    - xargs
  'nice a <*/x> > a <*/x> > b <*>':
    - find . -exec nice a {}/x + -ok b {}
  '+analysed':
    - sg g -c

launchers:
  'a':
    - uv -q run --with x a
    - uv TOOL run a
    - uvx --from=x a
    - npm x --foo=1 a
    - bun x a
    - gosu me a
    - aws-vault exec me -n -- a
    - mise exec node@20 -- a
    - nix develop .#x -c a
    - wsl -e a
    - watchexec -n a
    - ld-linux-x86-64.so.2 a
    - flatpak run --command=a app
  '; a':
    - npx -yc a
    - pnpm exec -c a
    - wsl a
    - nix-shell -x --run a
    - sops exec-env f a b
    - gcloud beta compute ssh vm --command=a
    - nodemon f.js -x a
    - fly ssh console -C a
  '':
    - npm run a
    - mise exec a
    - just --list
    - flatpak run app
    - nodemon a
  'ANY +opaque':
    - poetry shell
    - nix shell x
    - newgrp g
    - machinectl shell m
    - npx -c "$x"
  'ANY':
    - npm --version
    - gh --help
    - npm $x
  'a > ANY':
    - npx --foo a
  'a > [*] a > ANY':
    - npx $x a
  '; a; b +analysed':
    - npx -c 'a | b'
  '+analysed':
    - npx -c
    - nix-shell --run
    - mise exec -c

containers:
  'a':
    - docker -H h exec -it c a
    - podman exec -l a
    - docker compose -f x EXEC -T c a
    - docker container run --rm -e X image a
    - docker run --entrypoint= image a
    - kubectl -n x exec pod -c y -- a
    - oc exec -it pod a
    - kubectl debug --foo pod -- a
  '':
    - docker compose run c a
    - kubectl run pod a
    - docker ps
    - docker run image
  'a b':
    - docker run --entrypoint x --entrypoint a image b
  'a > ANY':
    - docker-compose exec --foo c a

ssh:
  '; a':
    - ssh -p 22 host -t a
    - ssh -- host a
    - 'scp -S a f h:'
    - sftp -o ' proxycommand = a' h
    - ssh -N -oRemoteCommand=a host
    - ssh -No LocalCommand=a host
  '':
    - ssh -N host
    - ssh -s host a
    - ssh
    - 'scp -oRemoteCommand=a f h:'
    - ssh -S a -n host
  'ANY +opaque':
    - ssh host
    - ssh -nI lib host
    - 'scp -o PKCS11Provider=x f h:'
    - ssh host a "$x"
  'ANY':
    - 'scp -o "$x" f h:'
  'ANY; a +opaque':
    - ssh "$h" a
  '; a +analysed':
    - ssh host <<< a

git:
  '; a':
    - git clone -u a x
    - git push -- --rec=a
    - git rebase -x a
    - git grep -Oa x
    - git submodule foreach --recursive a
    - git filter-branch --tree-filter a
  'ANY +opaque':
    - git config Core.Pager x
    - git config -f f set alias.x y
    - git config diff.a.command x
  '':
    - git config core.pager
    - git config get alias.x y
    - git config alias. x
    - git rebase -xa
  'ANY':
    - git -ca=b log
    - git --config-env a=b log
    - git -p $x
    - git config alias.x "$y"
  'nice a > a':
    - git bisect run nice a

interpreters:
  'ANY +opaque':
    - python3.12 -Bc x
    - python -m pytest -c x
    - node --test
    - perl -
    - julia --ev x
    - R -e x
    - Rscript -e x
    - bun -e x
    - fish -c x
    - ruby <<< x
    - perl6 -e x
  '':
    - python f -c x
    - python -m x
    - node -v
    - ruby < f
    - Rscript
    - fish -
    - perl6 -c
  'ANY':
    - python "$f"

text tools:
  'ANY +opaque':
    - awk '/a|b/'
    - awk 'system (x)'
    - awk -e 1 -e @load
    - awk --lo x 1
    - awk -- "$p"
    - sed s/a/b/ge
    - sed -n '1,/a/I!e x'
    - sed s/a/b
    - sed 1
    - sed 's/[/]/e/'
    - sed -e p -e K
  '':
    - awk 'a || mysystem(b)'
    - awk -f f '|'
    - sed --sandbox e
    - sed -f f e
    - sed '\,a,{s|\||e|2g;y/e/f/;q5}'
    - "sed 'a e\\\ne'"
    - sed ':e;b e;#e'
    - sed -ie p

tools:
  'ANY +opaque':
    - vim
    - ed
    - emacs f
    - emacs -batch --ev x
    - gdb -batch -ev x
    - gdb
    - deno eval x
    - deno run -
    - crystal eval
    - erl
    - erl -eval x
    - make -E x
    - make -f -
    - crontab
    - nc -e
    - ncat --lua-exec f
    - openssl x -engine
    - ssh-keygen -vD x
    - puppet apply -e x
    - salt x cmd.exec_code y
    - cmd //C x
    - cmd
    - pwsh
    - pwsh -nop -ec x
    - pwsh -ep
    - pwsh -File -
    - powershell x
    - pwsh.exe -what
    - pwsh /Com x
    - pwsh "$x"
  '; a':
    - nano -s a
    - tar cfI f a d
    - tar -xI a
    - tar --to-c=a
    - tar --checkpoint-action=exec=a
    - rsync -ave a
    - rsync --rs a
    - rsync --rsync-path=a
    - zip -TT a
    - man -Pa
    - nc -ea
    - socat - exec:a,pty
    - ansible x -m ansible.builtin.shell -a a
    - salt x cmd.run a
  '; a +analysed':
    - less '+!a'
    - ncat --sh-exec=a
    - socat SYSTEM:a
    - "sqlite3 f '1;\n .shell a'"
    - psql -c '\! a'
    - mysql -e 'SYSTEM a'
    - sqlite3 f '.shell"a"'
    - "sqlite3 f '.system\n\n a'"
    - "mysql -e 'system\na'"
    - "psql -c '\\!\na'"
  '':
    - ed < f
    - emacs --script f
    - gdb --batch
    - deno run f
    - make -j a
    - at -l
    - crontab f
    - tar -- -I a
    - ansible x -m copy -a a
    - less +G
    - pwsh -ep x f -c
    - pwsh /x
    - pwsh -v
    - make -f "$f" < g
    - powershell -v 2 -f x
    - less a*
    - rsync --rsh
    - tar -f --to-command=a
    - sqlite3 f '.shell_ a'
    - mysql -e 'systems a'
  'ANY':
    - make $x
    - less $f
    - nc $h
    - socat $x
    - psql $x
    - cmd $x /c
  '+analysed':
    - rsync -ave
    - tar --to-command
    - tar cI

environment:
  '; a':
    - PAGER=a x
    - EDITOR=a x
  'ANY +opaque':
    - ENV=prod x
    - PAGER="$p" x
    - GIT_CONFIG_KEY_0=k x
  '':
    - LD_PRELOAD= x
    - pager=a x
  '+analysed':
    - PAGER="" x
  '; a +analysed':
    - PAGER='a > f' x
  'x > ANY +opaque':
    - sudo LD_PRELOAD=f x
