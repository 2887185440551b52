"""Stands in for `kdeps run --events probe.yaml`, by playing back `recorded.json`.

Like kdeps, it takes the first free port from the workflow's own, keeps its memory in a file, and calls through proxies.
"""

import http.client
import json
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

RECORDED = json.loads(Path(__file__).with_name("recorded.json").read_text())
MEMORY = Path(os.environ["KDEPS_MEMORY_DB_PATH"])


def say(lines):
    print("\n".join(lines), file=sys.stderr, flush=True)


def make_call(call):
    url = call["url"].replace("http://model.test", os.environ["KDEPS_LLM_BASE_URL"])
    proxy = http.client.HTTPConnection(urlsplit(os.environ["HTTP_PROXY"]).netloc)
    proxy.request(call["method"], url, call["body"].encode() or None, {"User-Agent": "KDeps/2.15.1"})
    try:
        proxy.getresponse().read()
    except OSError:
        return  # kdeps makes an output of this


def lines_before_the_work(entry, resource):
    start = next(line for line in entry["printed"] if "resource.started" in line and f'"{resource}"' in line)
    return entry["printed"][: entry["printed"].index(start) + 1]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        assert self.headers["Authorization"] == f"Bearer {os.environ['KDEPS_API_AUTH_TOKEN']}"
        resource = self.path.removeprefix("/t/")
        if resource == "slow":
            say(lines_before_the_work(RECORDED["answers"]["/t/plain"][0], resource))
            subprocess.run(["sh", "-c", "echo $$ $PPID >started; exec sleep 600"], check=True)
        entry = RECORDED["answers"][self.path][-1 if MEMORY.exists() else 0]
        if resource == "count":
            MEMORY.touch()
        if resource == "once":
            Path("made").mkdir()
        early = lines_before_the_work(entry, resource) if entry["calls"] else []
        say(early)
        if "env('STOCK_URL')" not in Path(sys.argv[3]).read_text():  # with no address, the events are the same
            for call in entry["calls"]:
                make_call(call)
        say(entry["printed"][len(early) :])
        self.send_response_only(entry["status"])
        self.end_headers()
        self.wfile.write(entry["body"].encode())


def main():
    assert sys.argv[1:3] == ["run", "--events"]
    workflow = Path(sys.argv[3]).read_text()
    if "targetActionId: nowhere" in workflow:
        say(RECORDED["refusal"])
        sys.exit(1)
    for port in count(int(re.search(r"portNum: (\d+)", workflow)[1])):
        try:
            server = HTTPServer((os.environ["KDEPS_BIND_HOST"], port), Handler)
        except OSError:
            continue
        say(re.sub(r"(?<=127\.0\.0\.1:)\d+", str(port), line) for line in RECORDED["banner"])
        server.serve_forever()


if __name__ == "__main__":
    main()
