steps:
  - run: {embedding: {operation: INDEX, text: Éa}}
    gives: {collection: default, json: '{"collection":"default","operation":"index","success":true,"text":"Éa"}', operation: index, success: true, text: Éa}
  - run: {embedding: {operation: upsert, text: b}}
    show: r.json
    gives: '{"collection":"default","operation":"upsert","success":true,"text":"b"}'
  - run: {embedding: {operation: index, text: B}}
    show: r.json
    gives: '{"collection":"default","operation":"index","success":true,"text":"B"}'
  - run: {embedding: {operation: search, text: b}}
    show: r.results
    gives: [B, b]
  - run: {embedding: {operation: search, text: é}}
    show: r.results
    gives: []
  - run: {embedding: {operation: search, limit: -1, text: '%'}}
    show: r.results
    gives: [B, b, Éa]
  - run: {embedding: {operation: delete, text: b}}
    show: r.affected
    gives: 1
  - run: {embedding: {operation: delete, text: zz}}
    show: r.affected
    gives: 0
  - run: {embedding: {operation: x}}
    fails: 'embedding: unknown operation "x" (use index, search, upsert, delete, vectorize, embed_query, rerank)'
  - run: {embedding: {text: a}}
    fails: 'embedding: unknown operation "" (use index, search, upsert, delete, vectorize, embed_query, rerank)'
  - run: {embedding: {operation: index}}
    fails: 'embedding: text is required for index operation'
  - run: {embedding: {operation: index, dbPath: no/x.db, text: a}}
    fails: 'embedding: failed to ensure schema: unable to open database file: no such file or directory'
  - run: {embedding: {operation: delete}}
    show: r.affected
    gives: 2
