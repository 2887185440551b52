env:
  KDEPS_CONFIG_PATH: '@ROOT@/c.yaml'
  KDEPS_HTTP_MAX_RESPONSE_BYTES: '100'
files:
  c.yaml: "http_connections:\n  basic:\n    auth:\n      type: BASIC\n      username: u\n  blank: {}\n  key:\n    auth:\n      key: x-k\n      type: api_key\n      value: '{{ n }}'\n  notype:\n    auth:\n      token: t\n  oauth:\n    auth:\n      token: t\n      type: oauth2\n  via:\n    proxy: http://@STUB@\nidentity:\n  accounts:\n    bob:\n      password: pw\n      username: b\n"
upstream:
  /b500: {body: x, status: 500}
  /badloc: {headers: {Location: /%zz}, status: 302}
  /big: {body: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
  /dup: {headers: {Connection: close, x_y: '1'}, json: {a: 1}, status: 299}
  /e500: {status: 500}
  /ftp: {headers: {Location: 'ftp://x/'}, status: 302}
  /nan: {body: NaN}
  /noloc: {status: 302}
  /ok: {body: ok}
  /other: {headers: {Location: /ok}, status: 302}
  /r301: {headers: {Location: /ok}, status: 301}
  /r302: {headers: {Location: /ok}, status: 302}
  /r303: {headers: {Location: /ok}, status: 303}
  /r307: {headers: {Location: /ok}, status: 307}
  /r308: {headers: {Location: '/ok?a=b'}, status: 308}
  /rel/a: {headers: {Location: ../x/./y z}, status: 302}
  /round: {headers: {Location: /round}, status: 302}
  /slow: {delay: 1}
steps:
  - run: {httpClient: {method: GET, url: 'http://@STUB@/a b?x=%zz'}}
    show: 'r.status ?? r'
    gives: 404 Not Found
    sends: ['GET /a%20b?x=%zz']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/a%2Fb c'}}
    show: 'r.status ?? r'
    gives: 404 Not Found
    sends: [GET /a/b%20c]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/a%2Fb'}}
    show: 'r.status ?? r'
    gives: 404 Not Found
    sends: [GET /a%2Fb]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/a[1]'}}
    show: 'r.status ?? r'
    gives: 404 Not Found
    sends: ['GET /a[1]']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/é|x'}}
    show: 'r.status ?? r'
    gives: 404 Not Found
    sends: [GET /%C3%A9%7Cx]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok?'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok?']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok#%zz'}}
    show: 'r.status ?? r'
    fails: 'failed to create request: parse "http://@STUB@/ok#%zz": invalid URL escape "%zz"'
    sends: []
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok?a=é'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok?a=Ã©']
  - run: {httpClient: {method: GET, url: 'HTTP://@STUB@/ok'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [GET /ok]
  - run: {httpClient: {method: GET, url: 'http://@STUB@'}}
    show: 'r.status ?? r'
    gives: 404 Not Found
    sends: [GET /]
  - run: {httpClient: {method: GET, url: 'http://u:p%40@@STUB@/ok'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok | authorization: Basic dTpwQA==']
  - run: {httpClient: {method: GET, url: '127.0.0.1:80/x'}}
    show: 'r.status ?? r'
    fails: 'failed to create request: parse "127.0.0.1:80/x": first path segment in URL cannot contain colon'
    sends: []
  - run: {httpClient: {method: GET, url: 'localhost:80/x'}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Get "localhost:80/x": unsupported protocol scheme "localhost"'}
    sends: []
  - run: {httpClient: {method: GET, url: 'ftp://x/y'}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Get "ftp://x/y": unsupported protocol scheme "ftp"'}
    sends: []
  - run: {httpClient: {method: GET, url: 'http:///x'}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Get "http:///x": http: no Host in request URL'}
    sends: []
  - run: {httpClient: {method: GET, url: 'http://a b/'}}
    show: 'r.status ?? r'
    fails: 'failed to create request: parse "http://a b/": invalid character " " in host name'
    sends: []
  - run: {httpClient: {method: GET, url: 'http://127.0.0.1:x/'}}
    show: 'r.status ?? r'
    fails: 'failed to create request: parse "http://127.0.0.1:x/": invalid port ":x" after host'
    sends: []
  - run: {httpClient: {method: GET, url: '://x'}}
    show: 'r.status ?? r'
    fails: 'failed to create request: parse "://x": missing protocol scheme'
    sends: []
  - run: {httpClient: {method: GET, url: example}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Get "example": unsupported protocol scheme ""'}
    sends: []
  - run: {httpClient: {method: GET, url: "http://@STUB@/a\nb"}}
    show: 'r.status ?? r'
    fails: 'failed to create request: parse "http://@STUB@/a\nb": net/url: invalid control character in URL'
    sends: []
  - run: {httpClient: {method: GET, url: ' http://@STUB@/ok'}}
    show: 'r.status ?? r'
    fails: 'failed to create request: parse " http://@STUB@/ok": first path segment in URL cannot contain colon'
    sends: []
  - run: {httpClient: {method: GET, url: 'http://[::1/'}}
    show: 'r.status ?? r'
    fails: 'failed to create request: parse "http://[::1/": missing '']'' in host'
    sends: []
  - run: {httpClient: {method: GET, url: 'http://@STUB@/r302'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [GET /r302, 'GET /ok | referer: http://@STUB@/r302']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/r308'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [GET /r308, 'GET /ok?a=b | referer: http://@STUB@/r308']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/noloc'}}
    show: 'r.status ?? r'
    gives: 302 Found
    sends: [GET /noloc]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/rel/a'}}
    show: 'r.status ?? r'
    gives: 404 Not Found
    sends: [GET /rel/a, 'GET /x/y%20z | referer: http://@STUB@/rel/a']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/badloc'}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Get "http://@STUB@/badloc": failed to parse Location header "/%zz": parse "/%zz": invalid URL escape "%zz"'}
    sends: [GET /badloc]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/round'}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Get "/round": stopped after 10 redirects'}
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ftp'}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Get "ftp://x/": unsupported protocol scheme "ftp"'}
    sends: [GET /ftp]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/big'}}
    show: 'r.status ?? r'
    fails: HTTP response exceeds max_response_bytes limit of 100 bytes
    sends: [GET /big]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/dup'}}
    gives: {body: '{"a": 1}', data: {a: 1}, headers: {Connection: close, Content-Length: '8', Content-Type: application/json, X_y: '1'}, status: '299 ', statusCode: 299}
    sends: [GET /dup]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/nan'}}
    gives: {body: NaN, headers: {Content-Length: '3', Content-Type: text/plain}, status: 200 OK, statusCode: 200}
    sends: [GET /nan]
  - run: {httpClient: {method: POST, url: 'http://@STUB@/r302', data: {a: 1}, headers: {Cookie: a=b, X-A: b}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['POST /r302 | content-type: application/json | cookie: a=b | x-a: b | {"a":1}', 'GET /ok | cookie: a=b | referer: http://@STUB@/r302 | x-a: b']
  - run: {httpClient: {method: PUT, url: 'http://@STUB@/r307', data: {a: 1}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['PUT /r307 | content-type: application/json | {"a":1}', 'PUT /ok | content-type: application/json | referer: http://@STUB@/r307 | {"a":1}']
  - run: {httpClient: {method: DELETE, url: 'http://@STUB@/r303'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [DELETE /r303, 'GET /ok | referer: http://@STUB@/r303']
  - run: {httpClient: {method: PUT, url: 'http://@STUB@/r301', data: [1]}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['PUT /r301 | content-type: application/json | [1]', 'GET /ok | referer: http://@STUB@/r301']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/r302?x=1#frag', headers: {Referer: mine}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /r302?x=1 | referer: mine', 'GET /ok | referer: mine']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/r302?x=1#frag'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /r302?x=1', 'GET /ok | referer: http://@STUB@/r302?x=1#frag']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/other', headers: {Authorization: x, X-Key: y}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /other | authorization: x | x-key: y', 'GET /ok | authorization: x | referer: http://@STUB@/other | x-key: y']
  - run: {httpClient: {method: POST, url: 'http://@STUB@/ok', data: {a: [1, 2], b: x y&~*, c: null, d: 2500000.0, e: {f: 1}}, headers: {Content-Type: application/x-www-form-urlencoded}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['POST /ok | content-type: application/x-www-form-urlencoded | a=%5B1+2%5D&b=x+y%26~%2A&c=%3Cnil%3E&d=2.5e%2B06&e=map%5Bf%3A1%5D']
  - run: {httpClient: {method: POST, url: 'http://@STUB@/ok', data: text, headers: {Content-Type: application/x-www-form-urlencoded}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['POST /ok | content-type: application/x-www-form-urlencoded']
  - run: {httpClient: {method: POST, url: 'http://@STUB@/ok', data: {a: 1}, headers: {Content-Type: application/x-www-form-urlencoded; charset=utf-8}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['POST /ok | content-type: application/json | {"a":1}']
  - run: {httpClient: {method: POST, url: 'http://@STUB@/ok', data: {a: 1 / 0}}}
    show: 'r.status ?? r'
    fails: 'failed to marshal JSON: json: unsupported value: +Inf'
    sends: []
  - run: {httpClient: {method: POST, url: 'http://@STUB@/ok', data: ''}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['POST /ok | content-type: application/json | ""']
  - run: {httpClient: {method: POST, url: 'http://@STUB@/ok', data: false}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['POST /ok | content-type: application/json | false']
  - run: {httpClient: {method: POST, url: 'http://@STUB@/ok', data: {d: !!timestamp '2024-03-05 10:20:30'}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['POST /ok | content-type: application/json | {"d":"2024-03-05T10:20:30Z"}']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', headers: {Host: h, X-E: '', X-S: ' a ', X-U: é}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok | x-e:  | x-s: a | x-u: Ã©']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', connectionName: basic, headers: {Authorization: mine}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok | authorization: Basic dTo=']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', connectionName: oauth, headers: {Authorization: mine}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok | authorization: Bearer t']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', connectionName: key, headers: {Authorization: mine}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok | authorization: mine | x-k: 5']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', connectionName: blank, headers: {Authorization: mine}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok | authorization: mine']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', connectionName: notype, headers: {Authorization: mine}}}
    show: 'r.status ?? r'
    fails: 'failed to handle authentication: unsupported auth type: '
    sends: []
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', accountName: bob}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok | authorization: Basic Yjpwdw==']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', accountName: none}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [GET /ok]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', tls: {certFile: a, keyFile: b}}}
    show: 'r.status ?? r'
    fails: 'failed to create HTTP client: failed to load client certificate: open a: no such file or directory'
    sends: []
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', tls: {caFile: none, insecureSkipVerify: true}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [GET /ok]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/slow', timeout: 200ms}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Get "http://@STUB@/slow": context deadline exceeded (Client.Timeout exceeded while awaiting headers)'}
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', timeout: 0s}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [GET /ok]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', timeout: '5'}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [GET /ok]
  - run: {httpClient: {method: POST, url: 'http://@STUB@/e500', data: {a: 1}, retry: {backoff: 1ms, maxAttempts: 3}}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Post "http://@STUB@/e500": http: ContentLength=7 with Body length 0'}
    sends: ['POST /e500 | content-type: application/json | {"a":1}']
  - run: {httpClient: {method: POST, url: 'http://@STUB@/b500', data: {a: 1}, retry: {backoff: 1ms, maxAttempts: 3}}}
    show: 'r.status ?? r'
    gives: {error: 'HTTP request failed: Post "http://@STUB@/b500": http: ContentLength=7 with Body length 0'}
    sends: ['POST /b500 | content-type: application/json | {"a":1}']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/b500', retry: {maxAttempts: -1}}}
    show: 'r.status ?? r'
    gives: 500 Internal Server Error
    sends: [GET /b500]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', retry: {backoff: 1ms, maxAttempts: 2, retryOn: [200]}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: [GET /ok, GET /ok]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', cache: {}, headers: {Authorization: t}}}
    show: 'r.status ?? r'
    gives: 200 OK
    sends: ['GET /ok | authorization: t']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', cache: {}, headers: {Authorization: t}}}
    show: '[r, type(r.statusCode), r.headers[''X''], get(''http_cache_GET_http://@STUB@/ok_t'')]'
    gives: [{body: ok, headers: {Content-Length: '2', Content-Type: text/plain}, status: 200 OK, statusCode: 200}, float, null, {body: ok, headers: {Content-Length: '2', Content-Type: text/plain}, status: 200 OK, statusCode: 200}]
    sends: []
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', connectionName: via}}
    show: 'r.status ?? r'
    gives: 404 Not Found
    sends: ['GET http://@STUB@/ok']
  - run: {httpClient: {method: GET, url: 'http://@STUB@/ok', headers: {X: '{{ len(nil) }}'}}}
    show: 'r._error.message[:40]'
    gives: 'failed to evaluate header X: interpolati'
    sends: []
