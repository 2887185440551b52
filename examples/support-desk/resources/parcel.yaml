actionId: parcel
name: Ask the carrier
requires: [order]
validations:
  check:
    - output('order').parcel != nil
  error:
    code: 404
    message: There is no such order
component:
  name: http_request
  with:
    method: GET
    url: "{{ env('CARRIER_URL') }}/parcels/{{ output('order').parcel }}.json"
    timeout: 5s
