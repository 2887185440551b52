apiVersion: kdeps.io/v1
kind: Workflow

metadata:
  name: login
  description: Signs a user in, and keeps that user's tickets in the session
  version: "1.0.0"
  targetActionId: response

deploy:
  apiServer:
    routes:
      - {path: /login, methods: [POST], public: true}
      - {path: /tickets, methods: [GET, POST]}

session:
  type: sqlite

resources:
  - actionId: login
    name: Sign in
    validations:
      routes: [/login]
      check: ["request.body.password == env('DEMO_PASSWORD')"]
      error: {code: 403, message: Wrong password}
    before:
      - "set('issued', hmacSHA256(env('DEMO_PASSWORD'), info('session_id')), 'session')"
    apiResponse:
      response:
        accessToken: "{{ get('issued', 'session') }}"

  - actionId: signedIn
    name: Require a user's token
    validations:
      routes: [/tickets]
      check:
        - "get('issued', 'session') != nil && request.header('X-User-Token') == get('issued', 'session')"
      error: {code: 403, message: Sign in first}
    apiResponse:
      response: {}

  - actionId: create
    name: Keep a ticket
    flow: {requires: [signedIn]}
    validations:
      routes: [/tickets]
      methods: [POST]
      required: [title]
    before:
      - "set('tickets', concat(get('tickets', 'session') ?? [], [request.body.title]), 'session')"
    apiResponse:
      response:
        id: "{{ len(get('tickets', 'session')) }}"

  - actionId: read
    name: Read a ticket
    flow: {requires: [signedIn]}
    validations:
      routes: [/tickets]
      methods: [GET]
    apiResponse:
      response:
        title: "{{ get('tickets', 'session')[int(get('id', 'param')) - 1] }}"

  - actionId: response
    name: Answer with the result of the route
    flow: {requires: [login, create, read]}
    apiResponse:
      response: "{{ (output('login') ?? output('create') ?? output('read')).data }}"
