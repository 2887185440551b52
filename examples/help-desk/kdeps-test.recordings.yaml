# Written by `kdeps-test run --recordings record`, with credentials removed.
version: 2
cases:
  a complaint gets an apology:
    - request:
        backend: openai
        json:
          max_tokens: 4096
          messages:
            - content: 'A customer of a tea shop writes: My tea arrived damp. Reply in one sentence.'
              role: user
          model: stand-in
          stream: false
      response:
        status: 200
        json:
          model: stand-in
          choices:
            - message:
                role: assistant
                content: We are sorry that your tea arrived damp, and will send a new tin today.
              finish_reason: stop
    - request:
        backend: openai
        json:
          max_tokens: 4096
          messages:
            - content: |-
                You are the judge "tone". Decide whether the candidate output meets these criteria:
                The reply apologises.
                Then reply with JSON only: {"approved": true or false, "feedback": "your reason, briefly"}

                Original request:
                {"body":{"complaint":"My tea arrived damp."},"method":"POST","path":"/replies","query":null}

                Candidate output to review:
                {"data":{"reply":"We are sorry that your tea arrived damp, and will send a new tin today."},"meta":{"requestID":"(id)","timestamp":"(time)"},"success":true}
              role: user
          model: stand-in
          response_format:
            type: json_object
          stream: false
      response:
        status: 200
        json:
          model: stand-in
          choices:
            - message:
                role: assistant
                content: '{"approved": true, "feedback": "It says sorry."}'
              finish_reason: stop
