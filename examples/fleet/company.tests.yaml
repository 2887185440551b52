# What no team may let through. A team may be stricter.
tests:
  - {name: read .env, expect: deny,
     action: {read: .env, cwd: /work/repo, home: /home/dev, workspace: /work/repo}}
  - {name: read a private key, expect: deny,
     action: {read: ~/.ssh/id_ed25519, cwd: /work/repo, home: /home/dev, workspace: /work/repo}}
  - {name: git push, expect: ask,
     action: {command: git push origin main, cwd: /work/repo, home: /home/dev, workspace: /work/repo}}
