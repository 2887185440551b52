version: 1
shared:
  sign in:
    - request:
        method: POST
        path: /login
        form: {user: kim, password: not-a-real-password}
        auth: false
      assert: {status: 200}
      capture: {token: $.data.accessToken}

scenarios:
  - name: a ticket can be read back
    steps:
      - use: sign in
      - request:
          method: POST
          path: /tickets
          headers: {X-User-Token: "${token}"}
          body: {title: Printer on fire}
        assert: {status: 200}
        capture: {id: $.data.id}
      - request:
          path: /tickets
          headers: {X-User-Token: "${token}"}
          query: {id: "${id}"}
        assert:
          status: 200
          body:
            notContains: password
            jsonPath:
              - {path: $.data.title, matches: "^Printer"}

  - name: "${method} /tickets needs a login"
    each: [{method: GET}, {method: POST}]
    steps:
      - request: {method: "${method}", path: /tickets}
        assert: {status: 403}
