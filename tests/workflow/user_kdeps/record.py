"""Record what a real kdeps prints, answers and sends for `probe.yaml`, for the stand-in to play back.

Usage: python tests/workflow/user_kdeps/record.py PATH_OF_KDEPS
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1]))

from support.servers import stub_server  # noqa: E402

PATHS = (
    "/t/plain",
    "/t/broken",
    "/t/guarded",
    "/t/stock",
    "/t/ask",
    "/t/host",
    "/t/once",
    "/t/query",
    "/t/count",
    "/t/count",
    "/other",
)
MODEL_REPLY = {"choices": [{"message": {"role": "assistant", "content": '{"colour":"teal"}'}}]}


def record(program, folder, proxy):
    environ = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "HTTP_PROXY": proxy.url,
        "KDEPS_API_AUTH_TOKEN": "token",
        "KDEPS_BIND_HOST": "127.0.0.1",
        "KDEPS_LLM_BASE_URL": "http://model.test",
        "KDEPS_SKIP_BOOTSTRAP": "1",
        "KDEPS_SQL_CONNECTIONS_SHOP_CONNECTION": "sqlite://:memory:",
    }
    options = {"cwd": folder, "env": environ, "stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT}
    argv = [program, "run", "--events", "workflow.yaml"]
    probe = (HERE / "probe.yaml").read_text()
    (folder / "workflow.yaml").write_text(probe.replace("targetActionId: out", "targetActionId: nowhere"))
    refusal = subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=False, **options)
    (folder / "workflow.yaml").write_text(probe)
    recorded = {"refusal": refusal.stdout.splitlines(), "banner": [], "answers": {}}
    log = folder / "log"
    with log.open("w") as output, log.open() as printed, subprocess.Popen(argv, stdout=output, **options) as kdeps:
        try:
            while "addr:" not in log.read_text() and kdeps.poll() is None:
                time.sleep(0.1)
            time.sleep(1)
            recorded["banner"] = printed.read().splitlines()
            address = re.search(r"127\.0\.0\.1:\d+", log.read_text())[0]
            for path in PATHS:
                proxy.seen.clear()
                answer = requests.get(f"http://{address}{path}", headers={"Authorization": "Bearer token"}, timeout=30)
                calls = [{"method": call.command, "url": call.path, "body": call.body.decode()} for call in proxy.seen]
                lines = printed.read().splitlines()
                entry = {"status": answer.status_code, "body": answer.text, "calls": calls, "printed": lines}
                recorded["answers"].setdefault(path, []).append(entry)
        finally:
            kdeps.kill()
    text = json.dumps(recorded, indent=1, ensure_ascii=False).replace(str(folder), ".")
    return re.sub(r"(?<=Respond in JSON)[^\\]*", " <any>", text)  # kdeps' own prose is not ours to keep


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, stub_server(lambda request: MODEL_REPLY) as server:
        (HERE / "recorded.json").write_text(record(sys.argv[1], Path(scratch), server) + "\n")
