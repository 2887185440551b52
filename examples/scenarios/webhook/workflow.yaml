apiVersion: kdeps.io/v1
kind: Workflow

metadata:
  name: webhook
  description: Accepts a payment provider's webhook if its signature is right
  version: "1.0.0"
  targetActionId: response

deploy:
  apiServer:
    routes:
      - {path: /hooks/payment, methods: [POST], public: true}

resources:
  - actionId: response
    name: Check the signature
    validations:
      check: ["request.header('X-Signature') == hmacSHA256(env('WEBHOOK_SECRET'), request.rawBody)"]
      error: {code: 401, message: Wrong signature}
    apiResponse:
      response:
        paid: "{{ request.body.order }}"
