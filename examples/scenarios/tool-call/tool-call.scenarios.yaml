version: 1
scenarios:
  - name: the tool's result reaches the model
    stubs:
      - call: {tool: price, arguments: {size: large}}
        times: 1
      - reply: A large tin costs 14.50.
        expect: {contains: "1450"}
    steps:
      - request: {method: POST, path: /ask, body: {question: "How much is a large tin?"}}
        assert:
          status: 200
          body:
            jsonPath:
              - {path: $.data.answer, contains: "14.50"}
