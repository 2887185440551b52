actionId: order
name: Check the order
validations:
  required: [email, tea, quantity]
  rules:
    - field: email
      type: email
    - field: tea
      type: string
    - field: quantity
      type: number
      min: 1
      max: 20
apiResponse:
  response:
    tea: "{{ request.body.tea }}"
    quantity: "{{ request.body.quantity }}"
