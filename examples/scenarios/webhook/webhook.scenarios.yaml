version: 1
scenarios:
  - name: "a webhook that is ${state} gets ${status}"
    each:
      - {state: untouched, cents: 2290, status: 200}
      - {state: tampered with, cents: 1, status: 401}
    steps:
      - request:
          method: POST
          path: /hooks/payment
          auth: false
          headers:
            Content-Type: application/json
            X-Signature: cf5ce16ae3b7dc1539ccc98ce285b84c87dc042e534c3210db64bdd89cadbc9c
          raw: '{"order": "A-1001", "cents": ${cents}}'
        assert: {status: "${status}"}
