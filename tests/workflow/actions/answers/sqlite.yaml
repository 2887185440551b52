env:
  KDEPS_SQL_CONNECTIONS_BARE_CONNECTION: ./x.db
  KDEPS_SQL_CONNECTIONS_F1_CONNECTION: 'file:b.db?mode=ro'
  KDEPS_SQL_CONNECTIONS_F2_CONNECTION: 'file://c.db?_foreign_keys=on'
  KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION: 'sqlite3://a.db'
  KDEPS_SQL_CONNECTIONS_MEM_CONNECTION: 'sqlite://:memory:'
  KDEPS_SQL_CONNECTIONS_NODIR_CONNECTION: 'sqlite://no/x.db'
  KDEPS_SQL_CONNECTIONS_NOTDB_CONNECTION: 'sqlite://junk.db'
  KDEPS_SQL_MAX_ROWS: '5'
files:
  junk.db: 'not a database at all, but long enough not a database at all, but long enough not a database at all, but long enough not a database at all, but long enough not a database at all, but long enough not a database at all, but long enough not a database at all, but long enough not a database at all, but long enough not a database at all, but long enough '
steps:
  - run: {sql: {connectionName: main, query: 'CREATE TABLE t (id INTEGER PRIMARY KEY, b BOOLEAN, o BOOL, d DATE, ts TIMESTAMP, x DATETIME(6), n NUMERIC); CREATE TRIGGER g AFTER DELETE ON t BEGIN SELECT 1; SELECT 2; END;'}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: 'INSERT INTO t VALUES (1,2,1,1700000000,1700000000123,''2024-01-01'',1.5),(2,-1,0,''junk'',''2024-03-05 10:20:30.120Z'',1,''x''),(3,''true'',0,2460374.5,''2024-03-05T10:20-03:30'',1,2),(4,0,0,''2024-02-30'',''2024-03-05 10:20:30+00:00'',1,2)'}}
    gives: {lastInsertID: 4, rowsAffected: 4, success: true}
  - run: {sql: {connectionName: main, query: SELECT * FROM t}}
    gives: {columns: [b, d, id, n, o, ts, x], data: [{b: true, d: '2023-11-14T22:13:20Z', id: 1, n: 1.5, o: 1, ts: '2023-11-14T22:13:20.123Z', x: '2024-01-01'}, {b: false, d: '0001-01-01T00:00:00Z', id: 2, n: x, o: 0, ts: '2024-03-05T10:20:30.12Z', x: 1}, {b: 'true', d: 2460374.5, id: 3, n: 2, o: 0, ts: '0001-01-01T00:00:00Z', x: 1}, {b: false, d: '0001-01-01T00:00:00Z', id: 4, n: 2, o: 0, ts: '2024-03-05T10:20:30Z', x: 1}], rowsAffected: 4}
  - run: {sql: {connectionName: main, query: 'SELECT d, ts FROM t', format: csv}}
    gives: "d,ts\n2023-11-14 22:13:20 +0000 UTC,2023-11-14 22:13:20.123 +0000 UTC\n0001-01-01 00:00:00 +0000 UTC,2024-03-05 10:20:30.12 +0000 UTC\n2.4603745e+06,0001-01-01 00:00:00 +0000 UTC\n0001-01-01 00:00:00 +0000 UTC,2024-03-05 10:20:30 +0000 UTC\n"
  - run: {sql: {connectionName: main, query: 'SELECT d AS e, (SELECT ts FROM t) s, +b p FROM (SELECT * FROM t) WHERE id = ?', params: [1]}}
    gives: {e: '2023-11-14T22:13:20Z', p: 2, s: '2023-11-14T22:13:20.123Z'}
  - run: {sql: {connectionName: main, query: SELECT b FROM t UNION SELECT 7}}
    gives: {columns: [b], data: [{b: false}, {b: false}, {b: true}, {b: true}, {b: 'true'}], rowsAffected: 5}
  - run: {sql: {connectionName: main, query: 'INSERT INTO t (b) VALUES (1),(1) RETURNING id'}}
    gives: {lastInsertID: 6, rowsAffected: 4, success: true}
  - run: {sql: {connectionName: main, query: 'INSERT INTO t (b) VALUES (?) RETURNING id', params: [1]}}
    gives: {lastInsertID: 7, rowsAffected: 2, success: true}
  - run: {sql: {connectionName: main, query: SELECT count(*) n FROM t}}
    gives: {n: 7}
  - run: {sql: {connectionName: main, query: WITH a AS (SELECT 1) SELECT * FROM a}}
    gives: {lastInsertID: 7, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: "-- c\nSELECT 1"}}
    gives: {lastInsertID: 7, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: PRAGMA foreign_keys}}
    gives: {lastInsertID: 7, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: UPDATE t SET b=1; -- done}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: 'UPDATE t SET b=?; -- done', params: [1]}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: -- only}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: ' '}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: '  select 1 a; select 2 b;'}}
    gives: {b: 2}
  - run: {sql: {connectionName: main, query: SELECT 1 a; -- c}}
    gives: {columns: [], data: null, rowsAffected: 0}
  - run: {sql: {connectionName: main, query: SELECT 1; DELETE FROM t WHERE id = 6}}
    gives: {columns: [], data: null, rowsAffected: 0}
  - run: {sql: {connectionName: main, query: SELECT count(*) n FROM t}}
    gives: {n: 6}
  - run: {sql: {connectionName: main, query: SELECT nope; SELECT 1}}
    fails: 'query execution failed: no such column: nope'
  - run: {sql: {connectionName: main, query: 'SELECT ? a; SELECT ? b', params: [1, 2]}}
    gives: {b: 2}
  - run: {sql: {connectionName: main, query: 'UPDATE t SET n=? WHERE id=1; UPDATE t SET n=? WHERE id=2', params: [7]}}
    fails: 'query execution failed: not enough args to execute query: want 1 got 1'
  - run: {sql: {connectionName: main, query: 'SELECT ?2 a, ? b, :x c, :x d', params: [1, 2, 3, 4]}}
    gives: {a: 2, b: 3, c: 4, d: 4}
  - run: {sql: {connectionName: main, query: 'SELECT ''?'' a, ? b -- ?', params: [1]}}
    gives: {a: '?', b: 1}
  - run: {sql: {connectionName: main, query: 'SELECT ? a, typeof(?1) t', params: [!!timestamp '2024-03-05 10:20:30']}}
    gives: {a: '2024-03-05 10:20:30+00:00', t: text}
  - run: {sql: {connectionName: main, query: SELECT * FROM nope}}
    fails: 'query execution failed: no such table: nope'
  - run: {sql: {connectionName: main, query: SELEC}}
    fails: 'query execution failed: near "SELEC": syntax error'
  - run: {sql: {connectionName: main, query: SELECT FROM}}
    fails: 'query execution failed: near "FROM": syntax error'
  - run: {sql: {connectionName: main, query: INSERT INTO t (id) VALUES (1)}}
    fails: 'query execution failed: UNIQUE constraint failed: t.id'
  - run: {sql: {connectionName: main, query: SELECT floor(1.5) a}}
    fails: 'query execution failed: no such function: floor'
  - run: {sql: {connectionName: main, query: SELECT sqrt(4) a}}
    fails: 'query execution failed: no such function: sqrt'
  - run: {sql: {connectionName: main, query: CREATE VIRTUAL TABLE f USING fts5(a)}}
    fails: 'query execution failed: no such module: fts5'
  - run: {sql: {connectionName: main, query: CREATE VIRTUAL TABLE f4 USING fts4(a)}}
    gives: {lastInsertID: 7, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: 'SELECT json_extract(''{"a":1}'',''$.a'') a, ''{"a":2}'' ->> ''a'' b, "dq" c, x''ff'' d, 1e999 > 1 e, 0.1+0.2 f, 1.0/3 || '''' g'}}
    gives: {a: 1, b: 2, c: dq, d: �, e: 1, f: 0.30000000000000004, g: 0.3333333333333333}
  - run: {sql: {connectionName: main, query: SELECT 1e999 a, format: json}}
    fails: 'failed to marshal results: json: unsupported value: +Inf'
  - run: {sql: {connectionName: main, query: SELECT 1 a, maxRows: -1}}
    gives: {columns: [], data: null, rowsAffected: 0}
  - run: {sql: {connectionName: main, query: 'SELECT ''a'' || char(10) a, ''\.'' b, char(9) c, 1=1 d', format: csv}}
    gives: "a,b,c,d\n\"a\n\",\"\\.\",\"\t\",1\n"
  - run: {sql: {connectionName: main, query: SELECT NULL a, format: csv}}
    gives: "a\n\n"
  - run: {sql: {connectionName: main, query: SELECT id FROM t}}
    show: '[r.rowsAffected, r.rowsAffected % 2, r.columns, type(r.data[0].id)]'
    gives: [5, 1, [id], int]
  - run: {sql: {connectionName: main, query: SELECT 1 WHERE 0}}
    show: '[r.data == nil, len(r.data), map(r.data, 1)]'
    gives: [true, 0, []]
  - run: {sql: {connectionName: main, query: SELECT count(*) FROM (WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM c) SELECT n FROM c), timeout: 200ms}}
    fails: 'failed to read rows: row iteration error: context deadline exceeded'
  - run: {sql: {connectionName: main, query: WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM c) SELECT count(*) FROM c, timeout: 200ms}}
    fails: query timeout exceeded
  - run: {sql: {connectionName: main, query: SELECT 1, timeout: 0s}}
    fails: query timeout exceeded
  - run: {sql: {connectionName: main, query: SELECT abs(-9223372036854775807 - 1)}}
    fails: 'failed to read rows: row iteration error: integer overflow'
  - run: {sql: {connectionName: main, format: csv, maxRows: 1, queries: [{query: SELECT id FROM t}, {query: SELECT 1 WHERE 0}], transaction: true}}
    gives: [[{id: 1}, {id: 2}, {id: 3}, {id: 4}, {id: 5}, {id: 7}], null]
  - run: {sql: {connectionName: main, queries: [{paramsBatch: '[[1],[0]]', query: 'INSERT INTO t (b) VALUES (?) RETURNING id, b'}], transaction: true}}
    gives: [[[{b: true, id: 8}], [{b: false, id: 9}]]]
  - run: {sql: {connectionName: main, queries: [{paramsBatch: '[[50],[50]]', query: 'INSERT INTO t (id) VALUES (?)'}], transaction: true}}
    fails: 'failed to read batch query rows: row iteration error: UNIQUE constraint failed: t.id'
  - run: {sql: {connectionName: main, queries: [{paramsBatch: '[[]]', query: 'SELECT ? a'}], transaction: true}}
    fails: 'batch query execution failed: not enough args to execute query: want 1 got 0'
  - run: {sql: {connectionName: main, queries: [{query: INSERT INTO t (id) VALUES (60)}, {query: COMMIT}], transaction: true}}
    fails: 'failed to commit transaction: cannot commit - no transaction is active'
  - run: {sql: {connectionName: main, queries: [{query: SELECT nope}], transaction: true}}
    fails: 'query execution failed: no such column: nope'
  - run: {sql: {connectionName: main, queries: [{query: SELECT 1}]}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: SELECT 1, transaction: true}}
    gives: null
  - run: {sql: {connectionName: main, query: 'SELECT ?', params: [len(nil)]}}
    show: 'r._error.message[:40]'
    gives: 'failed to evaluate parameter 0: expressi'
  - run: {sql: {connectionName: main, query: 'SELECT ?', params: [forget(me)]}}
    show: 'r._error.message[:30]'
    gives: failed to evaluate parameter 0
  - run: {sql: {connectionName: main, query: 'SELECT ?', params: [[1]]}}
    fails: 'query execution failed: sql: converting argument $1 type: unsupported type []interface {}, a slice of interface'
  - run: {sql: {connectionName: MAIN, query: SELECT 1}}
    fails: 'failed to get connection string: sql connection "MAIN" not found in config.yaml sql_connections'
  - run: {sql: {connectionName: mem, query: SELECT 1 a}}
    gives: {a: 1}
  - run: {sql: {connectionName: f1, query: SELECT 1 a}}
    gives: {a: 1}
  - run: {sql: {connectionName: f2, query: SELECT 1 a}}
    gives: {a: 1}
  - run: {sql: {connectionName: nodir, query: SELECT 1 a}}
    gives: {error: 'failed to get database connection: failed to ping database: unable to open database file: no such file or directory'}
  - run: {sql: {connectionName: bare, query: SELECT 1 a}}
    gives: {error: 'failed to get database connection: failed to ping database: missing "=" after "./x.db" in connection info string'}
  - run: {sql: {connectionName: notdb, query: SELECT 1 a}}
    gives: {error: 'failed to get database connection: failed to ping database: file is not a database'}
  - run: {sql: {connectionName: mem, query: CREATE TABLE m(a)}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: mem, query: SELECT * FROM m}}
    gives: {columns: [], data: null, rowsAffected: 0}
  - run: {sql: {connectionName: f2, query: SELECT * FROM pragma_foreign_keys}}
    gives: {foreign_keys: 1}
  - run: {sql: {connectionName: main, query: SELECT * FROM pragma_foreign_keys}}
    gives: {foreign_keys: 0}
  - run: {exec: {command: ls}}
    show: r.stdout
    gives: "a.db\nb.db\nc.db\njunk.db\nworkflow.yaml\n"
