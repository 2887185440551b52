apiVersion: kdeps.io/v1
kind: Workflow

metadata:
  name: varying-answers
  description: Lets a model answer a complaint
  version: "1.0.0"
  targetActionId: response

deploy:
  apiServer:
    routes:
      - {path: /replies, methods: [POST]}

resources:
  - actionId: writer
    name: Write a reply
    chat:
      model: {name: "llama3.2:1b", temperature: 0.9}
      context:
        prompt: "Reply to this complaint in one sentence, and offer a refund: {{ request.body.complaint }}"

  - actionId: response
    name: Response
    flow: {requires: [writer]}
    apiResponse:
      response:
        reply: "{{ output('writer').message.content }}"
