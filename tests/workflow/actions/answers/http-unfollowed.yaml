env:
  KDEPS_HTTP_FOLLOW_REDIRECTS: '1'
upstream:
  /r: {headers: {Location: /x}, status: 302}
steps:
  - run: {httpClient: {method: GET, url: 'http://@STUB@/r'}}
    gives: {body: '', headers: {Content-Length: '0', Content-Type: text/plain, Location: /x}, status: 302 Found, statusCode: 302}
    sends: [GET /r]
  - run: {httpClient: {method: GET, url: 'http://@STUB@/r', followRedirects: true}}
    gives: {body: '', headers: {Content-Length: '0', Content-Type: text/plain}, status: 404 Not Found, statusCode: 404}
    sends: [GET /r, 'GET /x | referer: http://@STUB@/r']
