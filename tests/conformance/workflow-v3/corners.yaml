- id: chat-component-as-tool
  about: A component that a chat offers gets the model's arguments as inputs, and needs no targetActionId.
  evidence: inferred
  files:
    workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: probe, version: "1.0.0", targetActionId: out}
      deploy: {apiServer: {routes: [{path: /t, methods: [GET]}]}}
      resources:
        - actionId: ask
          name: ask
          chat: {model: {name: small}, context: {prompt: Hi}, tools: {components: [note]}}
        - {actionId: out, name: out, flow: {requires: [ask]}, apiResponse: {response: {log: "{{ get('log') }}"}}}
      evals:
        - name: noted
          request: {path: /t}
          assert: {status: 200, body: {jsonPath: [{path: $.data.log, equals: tea!}]}}
    components/note/component.yaml: |
      apiVersion: kdeps.io/v1
      kind: Component
      metadata: {name: note}
      interface:
        inputs: [{name: word, type: string}, {name: mark, type: string, default: "!"}]
      resources:
        - {actionId: first, name: first, before: ["set('log', input('word'))"]}
        - {actionId: second, name: second, before: ["set('log', get('log') + input('mark'))"]}
  upstream:
  - {json: {choices: [{message: {role: assistant, content: '', tool_calls: [{id: c, function: {name: note, arguments: '{"word": "tea"}'}}]}}]}}
  - {json: {choices: [{message: {role: assistant, content: Done}}]}}
  expect: {noted: passed}

- id: expr-html-needs-text
  about: htmlText and htmlFind fail on a value that is not text, a missing one included.
  evidence: inferred
  files:
    workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: probe, version: "1.0.0", targetActionId: out}
      deploy: {apiServer: {routes: [{path: /t, methods: [POST]}]}}
      resources:
        - actionId: out
          name: out
          apiResponse:
            response: {text: "{{ htmlText(get('a'), 'p') }}", found: "{{ htmlFind(get('b'), 'p') }}"}
      evals:
        - {name: both, request: {method: POST, path: /t, body: {a: x, b: x}}, assert: {status: 200}}
        - {name: text-of-nil, request: {method: POST, path: /t, body: {b: x}}, assert: {status: 500}}
        - {name: find-in-nil, request: {method: POST, path: /t, body: {a: x}}, assert: {status: 500}}
        - {name: number, request: {method: POST, path: /t, body: {a: 1, b: x}}, assert: {status: 500}}
  expect: {both: passed, text-of-nil: passed, find-in-nil: passed, number: passed}
