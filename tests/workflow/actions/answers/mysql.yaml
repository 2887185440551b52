env:
  KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION: '@DATABASE@'
  KDEPS_SQL_CONNECTIONS_NOSLASH_CONNECTION: mysql
  KDEPS_SQL_CONNECTIONS_OPT_CONNECTION: '@DATABASE@?parseTime=true&multiStatements=true'
steps:
  - run: {sql: {connectionName: main, query: DROP TABLE IF EXISTS t}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: 'CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, s text, n decimal(8,2), i int CHECK (i >= 0), b boolean, f float, d date, dt datetime(3), tm time, y year, bl blob, j json, bt bit(8), u bigint unsigned)'}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: 'INSERT INTO t (s,n,i,b,dt) VALUES (?,?,?,?,?)', params: [get('s'), 2.5, get('n'), get('b'), !!timestamp '2024-03-05 10:20:30']}}
    gives: {lastInsertID: 1, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: 'INSERT INTO t (s,f,d,tm,y,bl,j,bt,u) VALUES (?,1.1,''2024-03-05'',''10:20:30'',2024,''hi'',''{"a": 1}'',65,18446744073709551615),(?,1.2345678,NULL,NULL,NULL,NULL,NULL,NULL,3)', params: [get('n'), 0.1]}}
    gives: {lastInsertID: 2, rowsAffected: 2, success: true}
  - run: {sql: {connectionName: main, query: SELECT * FROM t}}
    gives: {columns: [b, bl, bt, d, dt, f, i, id, j, n, s, tm, u, y], data: [{b: 1, bl: null, bt: null, d: null, dt: '2024-03-05 10:20:30.000', f: null, i: 5, id: 1, j: null, n: '2.50', s: it's \ é, tm: null, u: null, y: null}, {b: null, bl: hi, bt: A, d: '2024-03-05', dt: null, f: 1.1, i: null, id: 2, j: '{"a": 1}', n: null, s: '5', tm: '10:20:30', u: 18446744073709551615, y: 2024}, {b: null, bl: null, bt: null, d: null, dt: null, f: 1.23457, i: null, id: 3, j: null, n: null, s: '0.1', tm: null, u: 3, y: null}], rowsAffected: 3}
  - run: {sql: {connectionName: opt, query: 'SELECT d, dt FROM t'}}
    gives: {columns: [d, dt], data: [{d: null, dt: '2024-03-05T10:20:30Z'}, {d: '2024-03-05T00:00:00Z', dt: null}, {d: null, dt: null}], rowsAffected: 3}
  - run: {sql: {connectionName: main, query: 'SELECT id FROM t LIMIT ? OFFSET ?', params: [get('n'), 2]}}
    gives: {id: 3}
  - run: {sql: {connectionName: main, query: 'SELECT id FROM t LIMIT ?', params: ['1']}}
    gives: {id: 1}
  - run: {sql: {connectionName: main, query: 'SELECT ?', params: [1, 2]}}
    fails: 'query execution failed: sql: expected 1 arguments, got 2'
  - run: {sql: {connectionName: main, query: 'SELECT ''?%s'' a, ? b # ?', params: ['%']}}
    gives: {a: '?%s', b: '%'}
  - run: {sql: {connectionName: main, query: SELECT * FROM nope}}
    fails: 'query execution failed: Error 1146 (42S02): Table ''shop.nope'' doesn''t exist'
  - run: {sql: {connectionName: main, query: INSERT INTO t (id) VALUES (1)}}
    fails: 'query execution failed: Error 1062 (23000): Duplicate entry ''1'' for key ''PRIMARY'''
  - run: {sql: {connectionName: opt, query: UPDATE t SET i=1; UPDATE t SET i=2 WHERE id=1}}
    gives: {lastInsertID: 0, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: UPDATE t SET i=1}}
    gives: {lastInsertID: 0, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: WITH a AS (SELECT 1) SELECT * FROM a}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: INSERT INTO t (i) VALUES (1) RETURNING id}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: ' '}}
    fails: 'query execution failed: Error 1065 (42000): Query was empty'
  - run: {sql: {connectionName: main, query: SELECT sleep(3), timeout: 200ms}}
    fails: query timeout exceeded
  - run: {sql: {connectionName: main, query: DO sleep(3), timeout: 200ms}}
    fails: query timeout exceeded
  - run: {sql: {connectionName: main, queries: [{query: UPDATE t SET i = 9}, {query: UPDATE t SET i = -1}], transaction: true}}
    fails: 'query execution failed: Error 4025 (23000): CONSTRAINT `t.i` failed for `shop`.`t`'
  - run: {sql: {connectionName: main, queries: [{paramsBatch: '[[1],[2]]', query: 'INSERT INTO t (i) VALUES (?)'}, {query: 'SELECT sum(i) s, count(*) c, avg(i) a FROM t'}], transaction: true}}
    gives: [[null, null], [{a: '1.1667', c: 6, s: '7'}]]
  - run: {sql: {connectionName: main, query: SELECT id FROM t, maxRows: 2}}
    gives: {columns: [id], data: [{id: 1}, {id: 2}], rowsAffected: 2}
  - run: {sql: {connectionName: noslash, query: SELECT 1 a}}
    gives: {error: 'failed to get database connection: failed to open database: invalid DSN: missing the slash separating the database name'}
