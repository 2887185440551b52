"""Start `workflow serve` on a project, and talk to it as a plain HTTP client."""

import http.client
import json
import re
import time
from contextlib import closing, contextmanager
from typing import NamedTuple

import psutil

from support.command import TOKEN, environment, free_port, write
from support.forking import ForkedCommand


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def data(self):
        return json.loads(self.text)["data"]

    @property
    def error(self):
        return json.loads(self.text)["error"]

    @property
    def steady_text(self):
        """Less the two fields that change with every request."""
        return re.sub(r'"requestID":"[^"]*","timestamp":"[^"]*"', "...", self.text)


class Server(NamedTuple):
    port: int
    process: ForkedCommand
    greeting: str = ""  # what it printed before it was serving

    def ask(self, path="/t", body=None, method=None, **headers):
        """An underscore in a header's name stands for a hyphen, and None removes the header."""
        merged = {"Authorization": f"Bearer {TOKEN}"} | {name.replace("_", "-"): text for name, text in headers.items()}
        sent = {name: text for name, text in merged.items() if text is not None}
        data = json.dumps(body) if isinstance(body, dict | list) else body
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            verb = method or ("GET" if body is None else "POST")
            connection.request(verb, path, data.encode() if isinstance(data, str) else data, sent)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode(errors="replace"))

    def stop(self):
        """Its exit code, and all that it printed once it was serving."""
        self.process.terminate()
        said = self.process.stdout.read()
        return self.process.wait(), said


@contextmanager
def serving(root, text, *arguments, **env):
    write(root, {"workflow.yaml": text})
    port = free_port()
    words = ["workflow", "serve", ".", "--port", port, *arguments]
    variables = environment(root, **{"KDEPS_API_AUTH_TOKEN": TOKEN} | env)
    with ForkedCommand(words, root, variables, merge_output=True) as process:
        try:
            said = ""
            while "Serving" not in said:
                line = process.stdout.readline()
                assert line, said
                said += line
            yield Server(port, process, said)
        finally:
            process.terminate()
