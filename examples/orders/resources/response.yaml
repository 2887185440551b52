actionId: response
name: Answer with the bill
requires: [line, shipping]
apiResponse:
  response:
    tea: "{{ get('line').data.label }}"
    cents:
      tea: "{{ get('line').data.cents }}"
      shipping: "{{ get('shipping').data.cents }}"
      total: "{{ get('line').data.cents + get('shipping').data.cents }}"
