actionId: answer
name: Answer the customer
requires: [reply]
apiResponse:
  success: true
  response:
    item: "{{ output('order').item }}"
    status: "{{ output('parcel').data.status }}"
    reply: "{{ llm.response('reply') }}"
