upstream:
  /p: {body: "<!doctype html><title>T &amp; t</title><style>a{}</style><h1> H </h1><ul><li class=x>a<li>b<!-- c --></ul><table><tr><td>1<td>2</table><p id=i>one <b>bold</b>&nbsp;<p>two<br>\n   <script>var a</script><a href=/x>l</a><template><i>t</i></template><textarea>\nz</textarea><noscript><u>n</u></noscript><svg><text>s</text></svg>"}
  /q: {body: <b>é</b>}
  /r: {headers: {Location: /q}, status: 302}
  /slow: {delay: 1}
steps:
  - run: {scraper: {url: 'http://@STUB@/p', selector: li}}
    show: r.content
    gives: "a\nb"
  - run: {scraper: {url: 'http://@STUB@/p', selector: table > tbody > tr td}}
    show: r.content
    gives: "1\n2"
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'p, h1'}}
    show: r.content
    gives: "H \none bold \ntwo\n   var altz<u>n</u>s"
  - run: {scraper: {url: 'http://@STUB@/p', selector: body}}
    show: r.content
    gives: "H ab12one bold two\n   var altz<u>n</u>s"
  - run: {scraper: {url: 'http://@STUB@/p', selector: head}}
    show: r.content
    gives: 'T & ta{}'
  - run: {scraper: {url: 'http://@STUB@/p', selector: .x}}
    show: r.content
    gives: a
  - run: {scraper: {url: 'http://@STUB@/p', selector: '#i b'}}
    show: r.content
    gives: bold
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'a[href^="/x"]'}}
    show: r.content
    gives: l
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'li:nth-child(2)'}}
    show: r.content
    gives: b
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'li:not(.x)'}}
    show: r.content
    gives: b
  - run: {scraper: {url: 'http://@STUB@/p', selector: '>>'}}
    show: r.content
    gives: ''
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'p:has(b)'}}
    show: r.content
    gives: one bold
  - run: {scraper: {url: 'http://@STUB@/p', selector: nothing}}
    show: r.content
    gives: ''
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'p::text'}}
    show: r.content
    gives: ''
  - run: {scraper: {url: 'http://@STUB@/p', selector: LI}}
    show: r.content
    gives: "a\nb"
  - run: {scraper: {url: 'http://@STUB@/p', selector: title}}
    show: r.content
    gives: T & t
  - run: {scraper: {url: 'http://@STUB@/p', selector: template}}
    show: r.content
    gives: t
  - run: {scraper: {url: 'http://@STUB@/p', selector: h1 + ul}}
    show: r.content
    gives: ab
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'li:first'}}
    show: r.content
    gives: ''
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'p:is(p)'}}
    show: r.content
    gives: ''
  - run: {scraper: {url: 'http://@STUB@/p', selector: textarea}}
    show: r.content
    gives: z
  - run: {scraper: {url: 'http://@STUB@/p', selector: noscript}}
    show: r.content
    gives: <u>n</u>
  - run: {scraper: {url: 'http://@STUB@/p', selector: 'a[href!=z]'}}
    show: r.content
    gives: l
  - run: {scraper: {url: 'http://@STUB@/p', selector: '[href=/x]'}}
    show: r.content
    gives: ''
  - run: {scraper: {url: 'http://@STUB@/p', selector: ' li '}}
    show: r.content
    gives: "a\nb"
  - run: {scraper: {url: 'http://@STUB@/p', selector: svg text}}
    show: r.content
    gives: s
  - run: {scraper: {url: 'http://@STUB@/r'}}
    gives: {content: <b>é</b>, json: '{"content":"\u003cb\u003eé\u003c/b\u003e","status":200,"url":"http://@STUB@/r"}', status: 200, url: 'http://@STUB@/r'}
  - run: {scraper: {url: 'http://@STUB@/none'}}
    gives: {content: '', json: '{"content":"","status":404,"url":"http://@STUB@/none"}', status: 404, url: 'http://@STUB@/none'}
  - run: {scraper: {url: ''}}
    fails: 'scraper: url is required'
  - run: {scraper: {url: x}}
    fails: 'scraper: failed to fetch x: Get "x": unsupported protocol scheme ""'
  - run: {scraper: {url: 'http://@STUB@/%'}}
    fails: 'scraper: failed to create request for http://@STUB@/%: parse "http://@STUB@/%": invalid URL escape "%"'
  - run: {scraper: {url: '{{ n }}'}}
    fails: 'scraper: failed to fetch {{ n }}: Get "%7B%7B%20n%20%7D%7D": unsupported protocol scheme ""'
  - run: {scraper: {url: 'http://@STUB@/slow', timeout: 100ms}}
    fails: 'scraper: failed to fetch http://@STUB@/slow: Get "http://@STUB@/slow": context deadline exceeded (Client.Timeout exceeded while awaiting headers)'
