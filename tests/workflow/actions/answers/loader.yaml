files:
  c0: "a,b\r\n\r\n1,\"x\r\n\"\"y\"\"\"\n\n, z"
  c1: "a,b\n1,x\"y\n"
  c2: "a,b\n\"x\"y,1\n"
  c3: "a,b\n1,\"x\n"
  c4: "a,b\n"
  c5: ''
  c6: "\uFEFFa,b\n\"1\n2\",3\n4,5,6\n"
  c7: "a\n\"\"\n \n"
  d/.h: h
  'd/Z[1].txt': ''
  d/a.txt: "one\ntwo\nthree\nfour\nfive\n"
  d/b.md: B
  d/sub/a.txt: nested
  d/sub/c.txt: Ünï needle
  e: ''
  l: "The quick brown fox jumps.\n\nOver the lazy dog and runs far away from here.\nAnother line of text é é é.\n\n\n\nEnd  of   supercalifragilistic story"
steps:
  - run: {loader: {source: l, chunkOverlap: 0, chunkSize: 1}}
    show: 'map(r.documents, #.Content)'
    gives: [T, h, e, q, u, i, c, k, b, r, o, w, n, f, o, x, j, u, m, p, s, ., O, v, e, r, t, h, e, l, a, z, y, d, o, g, a, n, d, r, u, n, s, f, a, r, a, w, a, y, f, r, o, m, h, e, r, e, ., A, n, o, t, h, e, r, l, i, n, e, o, f, t, e, x, t, é, é, é, ., E, n, d, o, f, s, u, p, e, r, c, a, l, i, f, r, a, g, i, l, i, s, t, i, c, s, t, o, r, y]
  - run: {loader: {source: l, chunkOverlap: 1, chunkSize: 2}}
    show: 'map(r.documents, #.Content)'
    gives: [Th, he, qu, ui, ic, ck, br, ro, ow, wn, fo, ox, ju, um, mp, ps, s., Ov, ve, er, th, he, la, az, zy, do, og, an, nd, ru, un, ns, fa, ar, aw, wa, ay, fr, ro, om, he, er, re, e., An, 'no', ot, th, he, er, li, in, ne, of, te, ex, xt, é, é é, é., En, nd, of, su, up, pe, er, rc, ca, al, li, if, fr, ra, ag, gi, il, li, is, st, ti, ic, st, to, or, ry]
  - run: {loader: {source: l, chunkOverlap: 2, chunkSize: 5}}
    show: 'map(r.documents, #.Content)'
    gives: [The, quick, brown, fox, jumps, ps., Over, the, lazy, dog, and, runs, far, away, from, here., Anoth, ther, line, of, text, é é, é é., End, of, super, ercal, alifr, fragi, gilis, istic, story]
  - run: {loader: {source: l, chunkOverlap: 0, chunkSize: 10}}
    show: 'map(r.documents, #.Content)'
    gives: [The quick, quick brown, brown fox, fox jumps., Over the, the lazy, lazy dog, dog and, and runs, runs far, far away, away from, from here., Another, line of, of text é, text é é, é é é., End  of, supercalif, upercalifr, percalifra, ercalifrag, rcalifragi, califragil, alifragili, lifragilis, ifragilist, fragilisti, ragilistic, story]
  - run: {loader: {source: l, chunkOverlap: 3, chunkSize: 10}}
    show: 'map(r.documents, #.Content)'
    gives: [The quick, brown fox, fox jumps., Over the, the lazy, dog and, and runs, far away, from here., Another, line of, of text é, é é é., End  of, supercalif, lifragilis, listic, story]
  - run: {loader: {source: l, chunkOverlap: 11, chunkSize: 12}}
    show: 'map(r.documents, #.Content)'
    gives: [The quick, quick brown, brown fox, fox jumps., Over the, the lazy dog, lazy dog and, dog and runs, and runs far, far away, away from, from here., Another line, line of text, of text é é, text é é é., End  of, supercalifra, upercalifrag, percalifragi, ercalifragil, rcalifragili, califragilis, alifragilist, lifragilisti, ifragilistic, story]
  - run: {loader: {source: l, chunkOverlap: 5, chunkSize: 20}}
    show: 'map(r.documents, #.Content)'
    gives: [The quick brown fox, fox jumps., Over the lazy dog, dog and runs far, far away from here., Another line of text, text é é é., End  of, supercalifragilistic, story]
  - run: {loader: {source: l, chunkOverlap: 0, chunkSize: 30}}
    show: 'map(r.documents, #.Content)'
    gives: [The quick brown fox jumps., Over the lazy dog and runs far, the lazy dog and runs far away, dog and runs far away from, and runs far away from here., Another line of text é é é., End  of   supercalifragilistic, supercalifragilistic story]
  - run: {loader: {source: l, chunkOverlap: 10, chunkSize: 45}}
    show: 'map(r.documents, #.Content)'
    gives: [The quick brown fox jumps., Over the lazy dog and runs far away from, away from here., Another line of text é é é., End  of   supercalifragilistic story]
  - run: {loader: {source: l, chunkOverlap: 0, chunkSize: 500}}
    show: 'map(r.documents, #.Content)'
    gives: ["The quick brown fox jumps.\n\nOver the lazy dog and runs far away from here.\nAnother line of text é é é.\n\n\n\nEnd  of   supercalifragilistic story"]
  - run: {loader: {source: e, chunkSize: 5}}
    show: r.documents
    gives: null
  - run: {loader: {source: e}}
    show: r.documents
    gives: [{content: '', metadata: {}}]
  - run: {loader: {source: 'no', type: directory}}
    show: r.documents
    gives: null
  - run: {loader: {source: d/, type: Directory}}
    show: r.documents
    gives: [{content: h, metadata: {filename: .h, source: d/.h}}, {content: '', metadata: {filename: 'Z[1].txt', source: 'd/Z[1].txt'}}, {content: "one\ntwo\nthree\nfour\nfive\n", metadata: {filename: a.txt, source: d/a.txt}}, {content: B, metadata: {filename: b.md, source: d/b.md}}, {content: nested, metadata: {filename: sub/a.txt, source: d/sub/a.txt}}, {content: Ünï needle, metadata: {filename: sub/c.txt, source: d/sub/c.txt}}]
  - run: {loader: {source: l, type: directory}}
    show: r.documents
    gives: [{content: "The quick brown fox jumps.\n\nOver the lazy dog and runs far away from here.\nAnother line of text é é é.\n\n\n\nEnd  of   supercalifragilistic story", metadata: {filename: ., source: l}}]
  - run: {loader: {source: l, type: x}}
    fails: 'loader: unknown type "x" (use text, html, html_lynx, csv, pdf, pdf_pdftotext, pdf_cpu, pandoc, docx, epub, rtf, odt, textutil, directory, notion)'
  - run: {loader: {type: text}}
    fails: 'loader: source is required'
  - run: {loader: {source: l, chunkSize: 5, chunkSplitter: x}}
    fails: 'loader: unknown chunkSplitter "x" (use recursive, markdown, token)'
  - run: {loader: {source: l, chunkSplitter: x}}
    show: r.count
    gives: 1
  - run: {loader: {source: d}}
    fails: 'loader text: read d: read d: is a directory'
  - run: {loader: {source: c0, type: csv}}
    show: r.documents
    gives: [{content: "a: 1\nb: x\n\"y\"", metadata: {row: 1}}, {content: "a: \nb:  z", metadata: {row: 2}}]
  - run: {loader: {source: c1, type: csv}}
    fails: 'loader csv: read: parse error on line 2, column 4: bare " in non-quoted-field'
  - run: {loader: {source: c2, type: csv}}
    fails: 'loader csv: read: parse error on line 2, column 3: extraneous or missing " in quoted-field'
  - run: {loader: {source: c3, type: csv}}
    fails: 'loader csv: read: parse error on line 2, column 6: extraneous or missing " in quoted-field'
  - run: {loader: {source: c4, type: csv}}
    show: r.documents
    gives: null
  - run: {loader: {source: c5, type: csv}}
    show: r.documents
    gives: null
  - run: {loader: {source: c6, type: csv}}
    fails: 'loader csv: read: record on line 4: wrong number of fields'
  - run: {loader: {source: c7, type: csv}}
    show: r.documents
    gives: [{content: 'a: ', metadata: {row: 1}}, {content: 'a:  ', metadata: {row: 2}}]
  - run: {loader: {source: c0, columns: [zz], type: csv}}
    show: r.documents
    gives: [{content: '', metadata: {row: 1}}, {content: '', metadata: {row: 2}}]
  - run: {loader: {source: 'no', type: csv}}
    fails: 'loader csv: open no: open no: no such file or directory'
  - run: {loader: {source: e}}
    show: '''x'' + string(r.documents)'
    gives: 'x[{ map[]}]'
