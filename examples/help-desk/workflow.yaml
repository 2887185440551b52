apiVersion: kdeps.io/v1
kind: Workflow

metadata:
  name: help-desk
  description: Has a model draft the reply to a complaint
  version: "1.0.0"
  targetActionId: response

deploy:
  apiServer:
    routes:
      - {path: /replies, methods: [POST]}

resources:
  - actionId: draft
    name: Draft a reply
    validations:
      required: [complaint]
    chat:
      model: {name: stand-in, backend: openai}
      context:
        prompt: "A customer of a tea shop writes: {{ get('complaint') }} Reply in one sentence."

  - actionId: response
    name: Answer with the draft
    flow: {requires: [draft]}
    apiResponse:
      response:
        reply: "{{ get('draft').message.content }}"

evals:
  - name: a complaint gets an apology
    request: {method: POST, path: /replies, body: {complaint: My tea arrived damp.}}
    assert: {status: 200}
    judgeModel: {name: stand-in, backend: openai}
    judges:
      - name: tone
        graders: [{kind: not_contains, pattern: your fault}]
        criteria: The reply apologises.

  - name: a request without a complaint is refused
    request: {method: POST, path: /replies, body: {}}
    assert: {status: 400}
