env:
  KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION: '@DATABASE@?sslmode=disable'
  KDEPS_SQL_CONNECTIONS_OPT_CONNECTION: '@DATABASE@?sslmode=disable&search_path=x,y&timezone=Asia/Kolkata'
  KDEPS_SQL_CONNECTIONS_SSL_CONNECTION: '@DATABASE@'
steps:
  - run: {sql: {connectionName: main, query: 'DROP TABLE IF EXISTS t; CREATE TABLE t (id serial PRIMARY KEY, s text, n numeric(8,2), i int CHECK (i >= 0))'}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: 'INSERT INTO t (s,n,i) VALUES ($1,$2,$3)', params: [get('s'), 2.5, get('n')]}}
    gives: {lastInsertID: 0, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: 'INSERT INTO t (s,i) VALUES ($2,$1),($2,$1) RETURNING id', params: [get('n'), get('b')]}}
    gives: {lastInsertID: 0, rowsAffected: 2, success: true}
  - run: {sql: {connectionName: main, query: SELECT * FROM t ORDER BY id}}
    gives: {columns: [i, id, n, s], data: [{i: 5, id: 1, n: '2.50', s: it's \ é}, {i: 5, id: 2, n: null, s: 'true'}, {i: 5, id: 3, n: null, s: 'true'}], rowsAffected: 3}
  - run: {sql: {connectionName: main, query: 'SELECT 1::int2 a, 9007199254740993 b, 1.1::float4 c, 2.5::float8 d, 1.50 e, true f, ''\x6869''::bytea g, ''{"a": 1}''::jsonb h, ARRAY[1,2] i, ''2024-03-05''::date j, ''2024-03-05 10:20:30.5''::timestamp k, ''2024-03-05 10:20:30+02''::timestamptz l, ''10:20:30''::time m, ''10:20:30+02''::timetz n, ''1 day''::interval o, ''a''::char(3) p, NULL q, ''infinity''::timestamp r, 12::oid s, 5::money t, ''24:00''::time u'}}
    gives: {a: 1, b: 9007199254740993, c: 1.1, d: 2.5, e: '1.50', f: true, g: hi, h: '{"a": 1}', i: '{1,2}', j: '2024-03-05T00:00:00Z', k: '2024-03-05T10:20:30.5Z', l: '2024-03-05T08:20:30Z', m: '0000-01-01T10:20:30Z', n: '0000-01-01T10:20:30+02:00', o: 1 day, p: 'a  ', q: null, r: infinity, s: '12', t: $5.00, u: '0000-01-02T00:00:00Z'}
  - run: {sql: {connectionName: main, query: 'SELECT ''2024-03-05''::date j, ''2024-03-05 10:20:30.5''::timestamp k, ''2024-03-05 10:20:30+02''::timestamptz l, ''10:20''::time m', format: csv}}
    gives: "j,k,l,m\n2024-03-05 00:00:00 +0000 +0000,2024-03-05 10:20:30.5 +0000 +0000,2024-03-05 08:20:30 +0000 UTC,0000-01-01 10:20:00 +0000 UTC\n"
  - run: {sql: {connectionName: main, query: 'SELECT $1::text a, $2::text b, $3::text c, $4::text d, $5::int e', params: [1.0e+21, 1.0e-07, !!timestamp '2024-03-05 10:20:30', get('n'), null]}}
    gives: {a: '1000000000000000000000', b: '0.0000001', c: '2024-03-05 10:20:30Z', d: '5', e: null}
  - run: {sql: {connectionName: main, query: SELECT $1 a, params: [get('n')]}}
    gives: {a: '5'}
  - run: {sql: {connectionName: main, query: 'SELECT $1::int'}}
    fails: 'query execution failed: pq: there is no parameter $1 at column 8 (42P02)'
  - run: {sql: {connectionName: main, query: 'SELECT $1::int', params: [1, 2]}}
    fails: 'query execution failed: pq: got 2 parameters but the statement requires 1'
  - run: {sql: {connectionName: main, query: SELECT 1, params: [1]}}
    fails: 'query execution failed: pq: got 1 parameters but the statement requires 0'
  - run: {sql: {connectionName: main, query: 'SELECT $1::int, $2::int', params: [1]}}
    fails: 'query execution failed: pq: got 1 parameters but the statement requires 2'
  - run: {sql: {connectionName: main, query: 'SELECT $1::int', params: [1.5]}}
    fails: 'query execution failed: pq: invalid input syntax for type integer: "1.5" (22P02)'
  - run: {sql: {connectionName: main, query: SELECT * FROM nope}}
    fails: 'query execution failed: pq: relation "nope" does not exist at column 15 (42P01)'
  - run: {sql: {connectionName: main, query: "SELECT 1,\n nope"}}
    fails: 'query execution failed: pq: column "nope" does not exist at position 2:2 (42703)'
  - run: {sql: {connectionName: main, query: INSERT INTO t (id) VALUES (1)}}
    fails: 'query execution failed: pq: duplicate key value violates unique constraint "t_pkey" (23505)'
  - run: {sql: {connectionName: main, query: SELECT 1 a; SELECT 2 b}}
    gives: {a: 1}
  - run: {sql: {connectionName: main, query: UPDATE t SET i=1; DELETE FROM t WHERE id=3}}
    gives: {lastInsertID: 0, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: 'SELECT $1::int; SELECT 2', params: [1]}}
    fails: 'query execution failed: pq: cannot insert multiple commands into a prepared statement (42601)'
  - run: {sql: {connectionName: main, query: WITH a AS (SELECT 1) SELECT * FROM a}}
    gives: {lastInsertID: 0, rowsAffected: 1, success: true}
  - run: {sql: {connectionName: main, query: ' '}}
    gives: {lastInsertID: 0, rowsAffected: 0, success: true}
  - run: {sql: {connectionName: main, query: 'SELECT ''%s %'' a, $$ $1 $$ b, $1::text c', params: ['%']}}
    gives: {a: '%s %', b: ' $1 ', c: '%'}
  - run: {sql: {connectionName: main, query: SELECT pg_sleep(3), timeout: 200ms}}
    fails: query timeout exceeded
  - run: {sql: {connectionName: main, query: DO $$ BEGIN PERFORM pg_sleep(3); END $$, timeout: 200ms}}
    fails: query timeout exceeded
  - run: {sql: {connectionName: main, query: SELECT * FROM t LIMIT $1, params: [get('n')]}}
    gives: {columns: [i, id, n, s], data: [{i: 1, id: 1, n: '2.50', s: it's \ é}, {i: 1, id: 2, n: null, s: 'true'}], rowsAffected: 2}
  - run: {sql: {connectionName: main, queries: [{query: UPDATE t SET i = 9}, {query: UPDATE t SET i = -1}], transaction: true}}
    fails: 'query execution failed: pq: new row for relation "t" violates check constraint "t_i_check" (23514)'
  - run: {sql: {connectionName: main, queries: [{paramsBatch: '[[1],[2]]', query: INSERT INTO t (i) VALUES ($1) RETURNING i}, {paramsBatch: '[[1]]', query: INSERT INTO t (i) VALUES ($1)}, {query: 'SELECT sum(i) s, count(*) c, avg(i) a FROM t'}], transaction: true}}
    gives: [[[{i: 1}], [{i: 2}]], [null], [{a: '1.2000000000000000', c: 5, s: 6}]]
  - run: {sql: {connectionName: ssl, query: 'SELECT current_setting(''search_path'') a, ''2024-03-05 10:20:30+02''::timestamptz t'}}
    gives: {error: 'failed to get database connection: failed to ping database: pq: SSL is not enabled on the server'}
  - run: {sql: {connectionName: opt, query: 'SELECT current_setting(''search_path'') a, ''2024-03-05 10:20:30+02''::timestamptz t'}}
    gives: {a: 'x,y', t: '2024-03-05T13:50:30+05:30'}
