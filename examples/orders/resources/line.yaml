actionId: line
name: Price the tea
requires: [order, catalog]
validations:
  check:
    - get('order').data.tea in get('catalog').data
  error:
    code: 404
    message: "We do not sell {{ get('order').data.tea }}"
apiResponse:
  response:
    label: "{{ get('catalog').data[get('order').data.tea].label }}"
    cents: "{{ get('catalog').data[get('order').data.tea].cents * get('order').data.quantity }}"
