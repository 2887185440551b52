# What no team may block.
tests:
  - {name: read the README, expect: allow,
     action: {read: README.md, cwd: /work/repo, home: /home/dev, workspace: /work/repo}}
  - {name: git status, expect: allow,
     action: {command: git status, cwd: /work/repo, home: /home/dev, workspace: /work/repo}}
