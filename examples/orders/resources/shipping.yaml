actionId: shipping
name: Price the shipping
requires: [line]
apiResponse:
  response:
    cents: "{{ get('line').data.cents >= 5000 ? 0 : 490 }}"
