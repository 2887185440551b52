files:
  d/.h: h
  'd/Z[1].txt': ''
  d/a.txt: "one\ntwo\nthree\nfour\nfive\n"
  d/b.md: B
  d/sub/a.txt: nested
  d/sub/c.txt: Ünï needle
steps:
  - run: {file: {operation: list, path: d}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [[.h, d/.h, false, -rw-r--r--, 1], ['Z[1].txt', 'd/Z[1].txt', false, -rw-r--r--, 0], [a.txt, d/a.txt, false, -rw-r--r--, 24], [b.md, d/b.md, false, -rw-r--r--, 1], [sub, d/sub, true, drwxr-xr-x, 0]]
  - run: {file: {operation: list, path: ./d/, recursive: true}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [[.h, d/.h, false, -rw-r--r--, 1], ['Z[1].txt', 'd/Z[1].txt', false, -rw-r--r--, 0], [a.txt, d/a.txt, false, -rw-r--r--, 24], [a.txt, d/a.txt, false, -rw-r--r--, 24], [b.md, d/b.md, false, -rw-r--r--, 1], [sub, d/sub, true, drwxr-xr-x, 0]]
  - run: {file: {operation: list, path: d, pattern: '*.txt'}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [['Z[1].txt', 'd/Z[1].txt', false, -rw-r--r--, 0], [a.txt, d/a.txt, false, -rw-r--r--, 24]]
  - run: {file: {operation: list, path: d, pattern: '[^a]*'}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [[.h, d/.h, false, -rw-r--r--, 1], ['Z[1].txt', 'd/Z[1].txt', false, -rw-r--r--, 0], [b.md, d/b.md, false, -rw-r--r--, 1], [sub, d/sub, true, drwxr-xr-x, 0]]
  - run: {file: {operation: list, path: d, pattern: '?.[l-n]d'}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [[b.md, d/b.md, false, -rw-r--r--, 1]]
  - run: {file: {operation: list, path: d, pattern: 'Z\[*'}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [['Z[1].txt', 'd/Z[1].txt', false, -rw-r--r--, 0]]
  - run: {file: {operation: list, path: d, pattern: '['}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: []
  - run: {file: {operation: list, path: d, pattern: '[!a]*'}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [[a.txt, d/a.txt, false, -rw-r--r--, 24]]
  - run: {file: {operation: list, path: d, pattern: '*a*t*'}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [[a.txt, d/a.txt, false, -rw-r--r--, 24]]
  - run: {file: {operation: list, path: d, pattern: sub/*}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: []
  - run: {file: {operation: list, path: d, pattern: '[', recursive: true}}
    fails: 'file: failed to list directory: syntax error in pattern'
  - run: {file: {operation: list, path: d/b.md}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [[b.md, d/b.md, false, -rw-r--r--, 1]]
  - run: {file: {operation: list, path: 'no'}}
    fails: 'file: cannot access path: stat no: no such file or directory'
  - run: {file: {operation: read, path: d}}
    fails: 'read d: is a directory'
  - run: {file: {operation: read}}
    fails: 'file: path is required for read operation'
  - run: {file: {path: x}}
    fails: 'file: operation is required'
  - run: {file: {operation: chmod, path: x}}
    fails: 'file: unsupported operation "chmod"'
  - run: {file: {operation: READ, path: x}}
    fails: 'file: unsupported operation "READ"'
  - run: {file: {operation: mkdir, path: m/n}}
    gives: {created: true, mode: -rwxr-xr-x, path: m/n, success: true}
  - run: {file: {operation: mkdir, path: m/o/p, mode: '700'}}
    gives: {created: true, mode: -rwx------, path: m/o/p, success: true}
  - run: {file: {operation: mkdir, path: m, mode: rwx}}
    gives: {created: true, mode: -rwxr-xr-x, path: m, success: true}
  - run: {file: {operation: mkdir, path: d/b.md/x}}
    fails: 'file: failed to create directory: mkdir d/b.md: not a directory'
  - run: {file: {operation: mkdir, path: k, dryRun: true}}
    gives: {created: false, dryRun: true, path: k, success: true}
  - run: {file: {operation: mkdir, path: m/s, mode: '1777'}}
    gives: {created: true, mode: -rwxrwxrwx, path: m/s, success: true}
  - run: {file: {operation: list, path: m}}
    show: 'map(r.entries, [#.name, #.path, #.isDir, #.mode, #.isDir ? 0 : #.size])'
    gives: [[n, m/n, true, drwxr-xr-x, 0], [o, m/o, true, drwx------, 0], [s, m/s, true, drwxr-xr-x, 0]]
  - run: {file: {operation: list, path: m/n}}
    gives: {count: 0, entries: [], path: m/n, success: true}
  - run: {file: {operation: delete, path: m, dryRun: true}}
    gives: {deleted: false, dryRun: true, path: m, success: true}
  - run: {file: {operation: delete, path: m}}
    gives: {deleted: true, path: m, success: true}
  - run: {file: {operation: delete, path: m, dryRun: true}}
    gives: {deleted: false, path: m, reason: not_found, success: true}
  - run: {file: {operation: write, path: d, content: x}}
    fails: 'file: failed to write: open d: is a directory'
  - run: {file: {operation: write, path: d/b.md/x}}
    fails: 'file: failed to create parent directory: mkdir d/b.md: not a directory'
  - run: {file: {operation: write, path: w/x, dryRun: true}}
    gives: {dryRun: true, exists: false, path: w/x, size: 0, success: true, written: false}
  - run: {file: {operation: exists, path: w}}
    show: '[r.isDir,r.mode]'
    gives: [true, drwxr-x---]
  - run: {file: {operation: write, path: e, appendNewline: true, backup: true, encoding: base64, mode: 0o600}}
    gives: {backup: false, backupPath: null, exists: false, mode: -rw-r--r--, path: e, size: 1, success: true, written: true}
  - run: {file: {operation: append, path: ap, content: é}}
    gives: {appended: true, path: ap, size: 2, success: true}
  - run: {exec: {command: 'touch -d 2024-01-02T03:04:05.12 ap'}}
    show: r.stdout
    gives: ''
  - run: {file: {operation: exists, path: ap}}
    gives: {exists: true, isDir: false, modTime: '2024-01-02 03:04:05.12 +0000 UTC', mode: -rw-------, path: ap, size: 2, success: true}
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: "@@ -1,1 +1,1 @@\n-one\n+1\n@@ -3,1 +3,1 @@\n-x\n+y\n"}}
    gives: {patchLines: 7, patched: true, path: d/a.txt, success: true}
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\ntwo\nthree\ny\nfive\n"
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: "@@ -0,0 +1 @@\n+z"}}
    fails: 'file: patch failed: invalid hunk header: @@ -0,0 +1 @@'
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\ntwo\nthree\ny\nfive\n"
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: "@@ -9,1 +9,1 @@\n+end"}}
    gives: {patchLines: 2, patched: true, path: d/a.txt, success: true}
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\ntwo\nthree\ny\nfive\nend\n"
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: "@@ -9 +9 @@\n-q"}}
    fails: 'file: patch failed: patch removal out of range: "q"'
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\ntwo\nthree\ny\nfive\nend\n"
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: "@@ -9 +9 @@\n q"}}
    fails: 'file: patch failed: patch context line out of range: "q"'
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\ntwo\nthree\ny\nfive\nend\n"
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: '@@ bad'}}
    fails: 'file: patch failed: invalid hunk header: @@ bad'
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\ntwo\nthree\ny\nfive\nend\n"
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: "@@ -1,2 +1,2 @@ ctx\n 1\n\n\\ no\n+k\n--- a\n+lost"}}
    gives: {patchLines: 7, patched: true, path: d/a.txt, success: true}
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\nk\ntwo\nthree\ny\nfive\nend\n"
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: ''}}
    fails: 'file: patch content is required for patch operation'
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\nk\ntwo\nthree\ny\nfive\nend\n"
  - run: {file: {operation: patch, path: d/a.txt, backup: true, patch: "@@-1 +1 @@\n+a"}}
    fails: 'file: patch failed: invalid hunk header: @@-1 +1 @@'
  - run: {file: {operation: read, path: d/a.txt}}
    show: r.content
    gives: "1\nk\ntwo\nthree\ny\nfive\nend\n"
  - run: {file: {operation: patch, path: 'no', patch: x}}
    fails: 'file: failed to read target file for patch: open no: no such file or directory'
  - run: {file: {operation: copy, path: d2, source: d}}
    gives: {copied: true, dest: d2, source: d, success: true}
  - run: {file: {operation: copy, path: q/b, source: d/b.md}}
    gives: {copied: true, dest: q/b, source: d/b.md, success: true}
  - run: {file: {operation: copy, path: q, source: 'no'}}
    fails: 'file: source not accessible: stat no: no such file or directory'
  - run: {file: {operation: copy, path: q}}
    fails: 'file: source is required for copy operation'
  - run: {file: {operation: move, path: q, source: 'no'}}
    fails: 'file: source does not exist: no'
  - run: {file: {operation: move, path: q, source: e, dryRun: true}}
    gives: {dest: q, dryRun: true, moved: false, source: e, success: true}
  - run: {exec: {command: find d2 q | LC_ALL=C sort}}
    show: r.stdout
    gives: "d2\nd2/.h\nd2/Z[1].txt\nd2/a.txt\nd2/a.txt.bak\nd2/b.md\nd2/sub\nd2/sub/a.txt\nd2/sub/c.txt\nq\nq/b\n"
  - run: {file: {operation: read, path: d/b.md}}
    show: '[join(r.lines), r.lines == [''B''], type(r.size)]'
    gives: [B, true, int]
