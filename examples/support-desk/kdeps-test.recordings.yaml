# Written by `kdeps-test run --recordings record`, with credentials removed.
version: 1
cases:
  a parcel on its way:
    - request:
        method: GET
        url: http://127.0.0.1:8099/parcels/PX-41.json
      response:
        status: 200
        headers:
          Content-Length: "41"
          Content-Type: application/json
          Last-Modified: Fri, 25 Dec 2026 20:56:55 GMT
          Server: SimpleHTTP/0.6 Python/3.11.7
        body: |
          {"status": "in transit", "city": "Lyon"}
    - request:
        backend: ollama
        json:
          max_tokens: 40
          messages:
            - content: You rewrite notes as short sentences.
              role: system
            - content: 'Rewrite as a friendly sentence: Your kettle is in transit in Lyon.'
              role: user
          model: smollm2:135m
          stream: false
          temperature: 0
      response:
        status: 200
        json:
          id: chatcmpl-750
          object: chat.completion
          created: 1798233357
          model: smollm2:135m
          system_fingerprint: fp_ollama
          choices:
            - index: 0
              message:
                role: assistant
                content: Your kettle, which has been traveling through the city of Lyon for hours, is now in transit in Lyon.
              finish_reason: stop
          usage:
            prompt_tokens: 37
            completion_tokens: 23
            total_tokens: 60
  a delivered parcel:
    - request:
        method: GET
        url: http://127.0.0.1:8099/parcels/PX-42.json
      response:
        status: 200
        headers:
          Content-Length: "41"
          Content-Type: application/json
          Last-Modified: Fri, 25 Dec 2026 20:56:55 GMT
          Server: SimpleHTTP/0.6 Python/3.11.7
        body: |
          {"status": "delivered", "city": "Porto"}
    - request:
        backend: ollama
        json:
          max_tokens: 40
          messages:
            - content: You rewrite notes as short sentences.
              role: system
            - content: 'Rewrite as a friendly sentence: Your lamp is delivered in Porto.'
              role: user
          model: smollm2:135m
          stream: false
          temperature: 0
      response:
        status: 200
        json:
          id: chatcmpl-93
          object: chat.completion
          created: 1798233361
          model: smollm2:135m
          system_fingerprint: fp_ollama
          choices:
            - index: 0
              message:
                role: assistant
                content: Your lamp, delivered in Porto, is a lovely and warm piece of furniture that brings warmth to your home.
              finish_reason: stop
          usage:
            prompt_tokens: 37
            completion_tokens: 24
            total_tokens: 61
