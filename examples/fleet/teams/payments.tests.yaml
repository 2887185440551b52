# What only this team needs.
tests:
  - {name: read card data, expect: deny,
     action: {read: cards/export.csv, cwd: /work/repo, home: /home/dev, workspace: /work/repo}}
