version: 1
scenarios:
  - name: most replies are polite and offer a refund
    repeat: 5
    threshold: 0.8
    judgeModel: {name: "llama3.2:3b"}
    judges:
      - name: tone
        criteria: The reply apologises, and does not blame the customer.
    stubs:
      - request: {model: "llama3.2:3b"}
        reply: {approved: true, feedback: It apologises.}
      - reply: Such things happen.
        times: 1
      - reply: We are sorry, and will refund your order today.
    steps:
      - request: {method: POST, path: /replies, body: {complaint: My tea arrived damp.}}
        assert:
          status: 200
          body:
            jsonPath:
              - {path: $.data.reply, matches: "(?i)refund|money back"}
