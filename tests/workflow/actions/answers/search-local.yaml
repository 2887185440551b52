files:
  d/.h: h
  'd/Z[1].txt': ''
  d/a.txt: "one\ntwo\nthree\nfour\nfive\n"
  d/b.md: B
  d/sub/a.txt: nested
  d/sub/c.txt: Ünï needle
  u: éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé.needle.éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé
steps:
  - run: {searchLocal: {path: d}}
    gives: {count: 6, json: '{"count":6,"path":"d","results":[{"isDir":false,"name":".h","path":"d/.h","size":1},{"isDir":false,"name":"Z[1].txt","path":"d/Z[1].txt","size":0},{"isDir":false,"name":"a.txt","path":"d/a.txt","size":24},{"isDir":false,"name":"b.md","path":"d/b.md","size":1},{"isDir":false,"name":"a.txt","path":"d/sub/a.txt","size":6},{"isDir":false,"name":"c.txt","path":"d/sub/c.txt","size":12}]}', path: d, results: [{isDir: false, name: .h, path: d/.h, size: 1}, {isDir: false, name: 'Z[1].txt', path: 'd/Z[1].txt', size: 0}, {isDir: false, name: a.txt, path: d/a.txt, size: 24}, {isDir: false, name: b.md, path: d/b.md, size: 1}, {isDir: false, name: a.txt, path: d/sub/a.txt, size: 6}, {isDir: false, name: c.txt, path: d/sub/c.txt, size: 12}]}
  - run: {searchLocal: {path: d, glob: '*.txt', limit: 2}}
    show: r.results
    gives: [{isDir: false, name: 'Z[1].txt', path: 'd/Z[1].txt', size: 0}, {isDir: false, name: a.txt, path: d/a.txt, size: 24}]
  - run: {searchLocal: {path: 'no'}}
    show: r.results
    gives: []
  - run: {searchLocal: {path: d/b.md}}
    show: r.results
    gives: [{isDir: false, name: b.md, path: d/b.md, size: 1}]
  - run: {searchLocal: {query: ÜNÏ, path: ./d/}}
    show: r.results
    gives: [{isDir: false, name: c.txt, path: d/sub/c.txt, size: 12, snippet: Ünï needle}]
  - run: {searchLocal: {path: d, glob: '['}}
    fails: 'searchLocal: walk failed: searchLocal: invalid glob pattern: syntax error in pattern'
  - run: {searchLocal: {query: x}}
    fails: 'searchLocal: path is required'
  - run: {searchLocal: {path: d, graphBoost: true}}
    fails: 'searchLocal: graphBoost requires index: true'
  - run: {searchLocal: {query: needle, path: u}}
    show: r.results
    gives: [{isDir: false, name: u, path: u, size: 408, snippet: '...�ééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé.needle.ééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé�...'}]
  - run: {searchLocal: {path: d, glob: sub/*}}
    show: r.results
    gives: []
  - run: {searchLocal: {path: d, limit: -1}}
    show: r.count
    gives: 6
