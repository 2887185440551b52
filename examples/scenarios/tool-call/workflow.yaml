apiVersion: kdeps.io/v1
kind: Workflow

metadata:
  name: tool-call
  description: Lets a model look up a price before it answers
  version: "1.0.0"
  targetActionId: response

deploy:
  apiServer:
    routes:
      - {path: /ask, methods: [POST]}

resources:
  - actionId: price
    name: Look up a price
    apiResponse:
      response:
        cents: "{{ get('size', 'memory') == 'large' ? 1450 : 900 }}"

  - actionId: assistant
    name: Answer the customer
    chat:
      model: {name: "llama3.2:1b"}
      context:
        prompt: "{{ request.body.question }}"
      tools:
        list:
          - name: price
            script: price
            description: Gives the price of a tin of tea, in cents
            parameters:
              size: {type: string, description: small or large, required: true}

  - actionId: response
    name: Response
    flow: {requires: [assistant]}
    apiResponse:
      response:
        answer: "{{ output('assistant').message.content }}"
