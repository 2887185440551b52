- id: agent-request
  about: The sibling gets a POST whose body is the params, evaluated like a fallback, and nothing else of the request.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: front}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent:
            name: back
            params:
              n: "{{ get('n') }}"
              count: 2
              bare: get('n')
              list: ["{{ get('n') }}", x]
              text: "n={{ get('n') }}"
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - actionId: out
          name: out
          validations: {rules: [{field: count, type: integer}]}
          apiResponse:
            response:
              body: "{{ request.body }}"
              method: "{{ request.method }}"
              path: "{{ request.path }}"
              query: "{{ get('q') }}"
              header: "{{ get('X-Mark') }}"
              name: "{{ info('name') }}"
              ip: "{{ request.IP }}"
              output: "{{ output('call') }}"
  requests:
    - {query: q=1, headers: {X-Mark: a}, json: {n: 5}}

- id: agent-broken-param
  about: If one param cannot be evaluated.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: front}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent: {name: back, params: {a: "{{ get('n') }}", b: done - thanks}}
          onError: {action: continue}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - {actionId: out, name: out, apiResponse: {response: {body: "{{ request.body }}"}}}
  requests:
    - {json: {n: 5}}

- id: agent-refusals
  about: What the caller's client sees when the sibling refuses, is skipped or fails.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: front}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent: {name: back, params: {mode: "{{ get('mode') }}"}}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - actionId: out
          name: out
          validations:
            skip: ["get('mode') == 'skip'"]
            check: ["get('mode') != 'locked'"]
            error: {code: 423, message: locked out}
            required: [mode]
          apiResponse:
            response: "{{ get('mode') == 'broken' ? get('nothing').x : get('mode') }}"
  requests:
    - {query: mode=open}
    - {query: mode=locked}
    - {query: mode=skip}
    - {query: mode=broken}
    - {path: /t}

- id: agent-refusals-handled
  about: What the caller's onError sees of them.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: front}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent: {name: back, params: {mode: "{{ get('mode') }}"}}
          onError: {action: continue}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - actionId: out
          name: out
          validations:
            skip: ["get('mode') == 'skip'"]
            check: ["get('mode') != 'locked'"]
            error: {code: 423, message: locked out}
            required: [mode]
          apiResponse:
            response: "{{ get('mode') == 'broken' ? get('nothing').x : get('mode') }}"
  requests:
    - {query: mode=open}
    - {query: mode=locked}
    - {query: mode=skip}
    - {path: /t}

- id: agent-results
  about: The result is the target's output, less one wrapper, and text is not decoded.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: front}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent: {name: back, params: {mode: "{{ get('mode') }}"}}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - actionId: out
          name: out
          apiResponse:
            success: false
            headers: {X-Back: b}
            response: |-
              {{ get('mode') == 'text' ? '[1]' : get('mode') == 'map' ? {'success': false, 'data': 1} : nil }}
  requests:
    - {query: mode=text}
    - {query: mode=map}
    - {query: mode=nil}

- id: agent-state
  about: What the two agents share of memory, sessions and the environment.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: front}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {env: {FRONT: f}}
      resources:
        - actionId: call
          name: call
          before: ["set('down', 'front')", "set('mine', 'front', 'session')"]
          agent: {name: back}
        - actionId: out
          name: out
          requires: [call]
          apiResponse:
            response: {got: "{{ output('call') }}", up: "{{ get('up') }}", env: "{{ [env('FRONT'), env('BACK')] }}"}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {env: {BACK: b}}
      resources:
        - actionId: out
          name: out
          before: ["set('up', 'back')"]
          apiResponse:
            response: {down: "{{ get('down') }}", mine: "{{ get('mine') }}", env: "{{ [env('FRONT'), env('BACK')] }}"}
  requests:
    - {path: /t}

- id: agent-chain
  about: Agents are found at any depth, by their names, and a sibling can call another, also as a step.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: front}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent: {name: back}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - {actionId: call, name: call, before: [{agent: {name: deep}}], agent: {name: deep}}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/a/b/workflow.yml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: deep, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - {actionId: out, name: out, apiResponse: {response: from deep}}
  requests:
    - {path: /t}

- id: agent-listed
  about: With a list, only those agents exist, and the first is the entry point. A name is not evaluated.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0"}
      agents: [parts/front, parts/other.yaml]
    parts/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - {actionId: listed, name: listed, agent: {name: other}}
        - {actionId: unlisted, name: unlisted, agent: {name: back}, onError: {action: continue, fallback: none}}
        - {actionId: named, name: named, agent: {name: "{{ 'other' }}"}, onError: {action: continue, fallback: none}}
        - actionId: out
          name: out
          requires: [listed, unlisted, named]
          apiResponse: {response: "{{ [output('listed'), output('unlisted'), output('named')] }}"}
    parts/other.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: other, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - {actionId: out, name: out, apiResponse: {response: from other}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - {actionId: out, name: out, apiResponse: {response: from back}}
  requests:
    - {path: /t}

- id: agent-unknown-entry
  about: The entry point must be an agent of the agency.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: nobody}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent: {name: back}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - {actionId: out, name: out, apiResponse: {response: from back}}
  requests:
    - {path: /t}

- id: agent-unparsable
  about: An agent that does not parse stops the agency, though nothing calls it.
  files:
    agency.yaml: |
      apiVersion: kdeps.io/v1
      kind: Agency
      metadata: {name: shop, version: "1.0.0", targetAgentId: front}
    agents/front/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent: {name: back}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
    agents/back/workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: back, version: "1.0.0", targetActionId: out}
      settings:
        agentSettings: {timezone: UTC}
      resources:
        - {actionId: out, name: out, apiResponse: {response: from back}}
    agents/third/workflow.yaml: |
      kind: Workflow
  requests:
    - {path: /t}

- id: agent-without-agency
  about: Outside an agency the call fails.
  files:
    workflow.yaml: |
      apiVersion: kdeps.io/v1
      kind: Workflow
      metadata: {name: front, version: "1.0.0", targetActionId: out}
      settings:
        apiServer:
          portNum: @PORT@
          routes: [{path: /t/*, methods: [GET, POST]}]
        agentSettings: {timezone: UTC}
      resources:
        - actionId: call
          name: call
          agent: {name: back}
          onError: {action: continue}
        - {actionId: out, name: out, requires: [call], apiResponse: {response: {got: "{{ output('call') }}"}}}
  requests:
    - {path: /t}
