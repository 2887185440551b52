actionId: reply
name: Word the reply
requires: [parcel]
validations:
  check:
    - output('parcel').statusCode == 200
  error:
    code: 503
    message: The carrier does not answer
chat:
  model: smollm2:135m
  temperature: 0
  maxTokens: 40
  scenario:
    - role: system
      prompt: You rewrite notes as short sentences.
  prompt: >-
    Rewrite as a friendly sentence:
    Your {{ output('order').item }} is {{ output('parcel').data.status }} in {{ output('parcel').data.city }}.
