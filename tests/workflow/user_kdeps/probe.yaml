# The workflow whose answers and events `record.py` takes from a real kdeps. Each path shows one behaviour.
apiVersion: kdeps.io/v1
kind: Workflow
metadata: {name: probe, version: "1.0.0", targetActionId: out}
settings:
  apiServer:
    portNum: 21900
    routes:
      - {path: /t/*, methods: [GET]}
  agentSettings: {timezone: Etc/UTC}
resources:
  - actionId: broken
    name: Broken
    validations: {routes: [/t/broken]}
    exec: {command: exit 3}
  - actionId: guarded
    name: Guarded
    requires: [broken]
    validations:
      routes: [/t/guarded]
      check: ["1 > 2"]
      error: {code: 422, message: too small}
    exec: {command: "true"}
  - actionId: stock
    name: Stock
    requires: [guarded]
    validations: {routes: [/t/stock]}
    httpClient: {method: GET, url: "http://stock.test/items?host={{ env('KDEPS_BIND_HOST') }}"}
  - actionId: ask
    name: Ask
    requires: [stock]
    validations: {routes: [/t/ask]}
    chat: {model: small, prompt: Name a colour, jsonResponse: true, jsonResponseKeys: [colour]}
  - actionId: pinned
    name: Pinned
    requires: [ask]
    validations: {routes: [/t/pinned]}
    httpClient: {method: GET, url: "https://pinned.test/", tls: {insecureSkipVerify: true}}
  - actionId: slow
    name: Slow
    requires: [pinned]
    validations: {routes: [/t/slow]}
    exec: {command: "echo $$ $PPID >started; exec sleep 600"}
  - actionId: count
    name: Count
    requires: [slow]
    validations: {routes: [/t/count]}
    before: ["set('n', default(get('n', 'memory'), 0) + 1, 'memory')"]
    apiResponse: {response: {n: "{{ get('n', 'memory') }}"}}
  - actionId: once
    name: Once
    requires: [count]
    validations: {routes: [/t/once]}
    exec: {command: mkdir made}
  - actionId: query
    name: Query
    requires: [once]
    validations: {routes: [/t/query]}
    sql: {connectionName: shop, query: SELECT 1}
  - actionId: out
    name: Out
    requires: [query]
    apiResponse:
      response:
        ask: "{{ output('ask') }}"
        count: "{{ output('count') }}"
        host: "{{ request.path == '/t/host' ? env('KDEPS_BIND_HOST') : '' }}"
