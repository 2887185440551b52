"""Plays a llamafile, or `ollama serve`, serves its folder's files, and notes in `$EVENTS` what it is asked to do."""

import json
import os
import sys
from http.server import HTTPServer, SimpleHTTPRequestHandler

if "--nobrowser" in sys.argv:  # as llamafile does from 0.10
    sys.exit("error: invalid argument: --nobrowser")
PORT = int(sys.argv[sys.argv.index("--port") + 1]) if "--port" in sys.argv else 11434
installed = []
health = [503, 503]


def note(event):
    with open(os.environ["EVENTS"], "a") as events:
        print(event, file=events)


class Handler(SimpleHTTPRequestHandler):
    def answer(self, status, data, missing=0):
        body = json.dumps(data).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", len(body) + missing)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        match self.path:
            case "/health":
                self.answer(health.pop() if health else 200, {})
            case "/api/tags":
                self.answer(200, {"models": [{"name": f"{name}:latest"} for name in installed]})
            case "/cut.llamafile":
                self.answer(200, "the first part", missing=100)
            case _:
                note(f"download {self.path}")
                super().do_GET()

    def do_POST(self):
        model = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["model"]
        message = {"role": "assistant", "content": "Paris"}
        if self.path == "/api/pull":
            note(f"pull {model}")
            installed.append(model)
            self.answer(200, {"total": 9_000_000, "completed": 4_000_000})
        elif self.path != "/api/chat":
            self.answer(200, {"choices": [{"message": message}]})
        elif model in installed:
            self.answer(200, {"message": message})
        else:
            self.answer(404, {"error": f"model '{model}' not found"})

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", PORT), Handler)
note(f"start {os.getpid()}")
server.serve_forever()
