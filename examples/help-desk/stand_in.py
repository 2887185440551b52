"""A server that plays both models while the example is recorded. It is no model: its answers are fixed."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

DRAFT = "We are sorry that your tea arrived damp, and will send a new tin today."


def reply_to(prompt: str) -> str:
    if "reply with JSON only" not in prompt:  # which every judge's question holds
        return DRAFT
    apologises = "sorry" in prompt
    return json.dumps({"approved": apologises, "feedback": "It says sorry." if apologises else "It has no apology."})


class Chats(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": reply_to(request["messages"][-1]["content"])}
        body = json.dumps({"model": "stand-in", "choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


HTTPServer(("127.0.0.1", int(sys.argv[1])), Chats).serve_forever()
