env:
  GIT_AUTHOR_DATE: '2024-01-02T03:04:05Z'
  GIT_AUTHOR_EMAIL: a@example.com
  GIT_AUTHOR_NAME: A|B
  GIT_COMMITTER_DATE: '2024-01-02T03:04:05Z'
  GIT_COMMITTER_EMAIL: a@example.com
  GIT_COMMITTER_NAME: A
  GIT_CONFIG_COUNT: '1'
  GIT_CONFIG_KEY_0: init.defaultBranch
  GIT_CONFIG_NOSYSTEM: '1'
  GIT_CONFIG_VALUE_0: main
files:
  d/.h: h
  'd/Z[1].txt': ''
  d/a.txt: "one\ntwo\nthree\nfour\nfive\n"
  d/b.md: B
  d/sub/a.txt: nested
  d/sub/c.txt: Ünï needle
steps:
  - run: {git: {operation: init, workingDir: d}}
    gives: {initialized: true, path: d, success: true}
  - run: {git: {operation: add, paths: [a.txt, b.md], workingDir: d}}
    gives: {staged: true, success: true}
  - run: {git: {operation: status, workingDir: d}}
    gives: {branch: No commits yet on main, conflicts: null, staged: [a.txt, b.md], success: true, unstaged: null, untracked: [.h, 'Z[1].txt', sub/]}
  - run: {git: {operation: commit, message: "one|two\n\nbody", workingDir: d}}
    gives: {committed: true, message: "one|two\n\nbody", success: true}
  - run: {git: {operation: commit, workingDir: d}}
    fails: 'git: commit message is required'
  - run: {git: {operation: log, workingDir: d}}
    gives: {commits: [{author: A, date: a@example.com, email: B, hash: eb305e828910b546246cfa3ae3f26b98c95ac5f2, message: '2024-01-02 03:04:05 +0000|one|two'}], count: 1, success: true}
  - run: {file: {operation: write, path: d/a.txt, content: "one\n++x\n--y\n"}}
    gives: {backup: false, backupPath: null, exists: true, mode: -rw-r--r--, path: d/a.txt, size: 12, success: true, written: true}
  - run: {git: {operation: diff, workingDir: d}}
    gives: {additions: 1, deletions: 4, diff: "diff --git a/a.txt b/a.txt\nindex b2f931a..aaa354a 100644\n--- a/a.txt\n+++ b/a.txt\n@@ -1,5 +1,3 @@\n one\n-two\n-three\n-four\n-five\n+++x\n+--y\n", success: true}
  - run: {git: {operation: diff, paths: [b.md], workingDir: d}}
    gives: {additions: 0, deletions: 0, diff: '', success: true}
  - run: {git: {operation: status, workingDir: d}}
    gives: {branch: main, conflicts: null, staged: null, success: true, unstaged: [a.txt], untracked: [.h, 'Z[1].txt', sub/]}
  - run: {exec: {command: git mv b.md r.md; echo x >> r.md; git init -q --bare ../bare; git remote add origin ../bare; git remote set-url --push origin ../bare/, workingDir: d}}
    show: r.stdout
    gives: ''
  - run: {git: {operation: status, workingDir: d}}
    gives: {branch: main, conflicts: null, staged: [b.md -> r.md], success: true, unstaged: [a.txt], untracked: [.h, 'Z[1].txt', sub/]}
  - run: {git: {operation: remote, workingDir: d}}
    gives: {count: 2, remotes: [{name: origin, type: (fetch), url: ../bare}, {name: origin, type: (push), url: ../bare/}], success: true}
  - run: {git: {operation: push, branch: main, workingDir: d}}
    gives: {branch: main, pushed: true, remote: origin, success: true}
  - run: {git: {operation: branch, workingDir: d}}
    gives: {branches: [{current: true, name: main, remote: false}, {current: false, name: origin/main, remote: true}], count: 2, current: main, success: true}
  - run: {git: {operation: push, dryRun: true, workingDir: d}}
    gives: {branch: '', dryRun: true, pushed: false, remote: origin, success: true}
  - run: {git: {operation: pull, remote: 'no', workingDir: d}}
    fails: 'git pull failed: %!w(<nil>)'
  - run: {git: {operation: checkout, paths: [a.txt], workingDir: d}}
    gives: {branch: '', paths: [a.txt], success: true, switched: true}
  - run: {git: {operation: checkout, branch: x, dryRun: true, paths: [], workingDir: d}}
    gives: {branch: x, dryRun: true, paths: [], success: true, switched: false}
  - run: {git: {operation: show, workingDir: d}}
    gives: {output: "commit eb305e828910b546246cfa3ae3f26b98c95ac5f2\nAuthor:     A|B <a@example.com>\nAuthorDate: Tue Jan 2 03:04:05 2024 +0000\nCommit:     A <a@example.com>\nCommitDate: Tue Jan 2 03:04:05 2024 +0000\n\n    one|two\n    \n    body\n\ndiff --git a/a.txt b/a.txt\nnew file mode 100644\nindex 0000000..b2f931a\n--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,5 @@\n+one\n+two\n+three\n+four\n+five\ndiff --git a/b.md b/b.md\nnew file mode 100644\nindex 0000000..7371f47\n--- /dev/null\n+++ b/b.md\n@@ -0,0 +1 @@\n+B\n\\ No newline at end of file\n", success: true}
  - run: {git: {operation: log, paths: [none], workingDir: d}}
    gives: {commits: null, count: 0, success: true}
  - run: {git: {operation: clone, url: bare}}
    fails: 'git clone failed: %!w(<nil>)'
  - run: {exec: {command: mkdir c}}
    show: r.stdout
    gives: ''
  - run: {git: {operation: clone, url: '@ROOT@/bare', workingDir: c}}
    gives: {cloned: true, success: true, url: '@ROOT@/bare'}
  - run: {exec: {command: ls c}}
    show: r.stdout
    gives: "c\n"
  - run: {git: {operation: pull, workingDir: c/c}}
    gives: {branch: '', pulled: true, remote: origin, success: true}
  - run: {git: {operation: status, workingDir: c/c}}
    gives: {branch: main, conflicts: null, staged: null, success: true, unstaged: null, untracked: null}
  - run: {git: {operation: branch, workingDir: c/c}}
    gives: {branches: [{current: true, name: main, remote: false}, {current: false, name: origin/HEAD -> origin/main, remote: true}, {current: false, name: origin/main, remote: true}], count: 3, current: main, success: true}
  - run: {git: {operation: clone, workingDir: d}}
    fails: 'git: URL is required for clone operation'
  - run: {git: {operation: clone, url: x, dryRun: true, workingDir: d}}
    gives: {cloned: false, dryRun: true, success: true, url: x}
  - run: {git: {operation: init, dryRun: true, workingDir: d}}
    gives: {dryRun: true, initialized: false, success: true}
  - run: {git: {operation: add, dryRun: true, workingDir: d}}
    gives: {dryRun: true, staged: false, success: true}
  - run: {git: {operation: add, paths: [], workingDir: d}}
    gives: {staged: true, success: true}
  - run: {git: {operation: stash, workingDir: d}}
    fails: 'git: unsupported operation "stash"'
  - run: {git: {workingDir: d}}
    fails: 'git: operation is required'
  - run: {git: {operation: init}}
    gives: {initialized: true, path: '@ROOT@', success: true}
  - run: {git: {operation: remote, workingDir: .}}
    show: '[r.remotes == nil, len(r.remotes)]'
    gives: [true, 0]
