"""Which commands and scripts a replay refuses for their text. None of them is run."""

import pytest

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.outbound.bypasses import program_text, refuse_bypass

BYPASSES = [
    "curl -s \\\n  --noproxy '*' $URL",
    "curl -x proxy.test:3128 $URL",
    "wget -q --no-proxy $URL",
    "HTTPS_PROXY= curl $URL",
    "cd /tmp && export NO_PROXY=localhost",
    "env -u http_proxy curl $URL",
    "python3 -u direct.py",
    "./direct.py",
    "true; uv run direct.py",
    "requests.get(url, proxies={'http': None})",
    "print('got', httpx.get(url, trust_env=False))",
    "async with aiohttp.ClientSession() as session: pass",
]
INNOCENT = [
    "echo 'behind a proxy, try curl --noproxy localhost'",
    'echo "HTTP_PROXY=$HTTP_PROXY"',
    'export HTTPS_PROXY="$https_proxy"',
    'curl --proxy "$HTTPS_PROXY" --proxy-insecure $URL',
    "curl --noproxy '' $URL",
    "curl $URL | tar -x",
    "report --no-proxy-stats",
    "wc -l direct.py",
    "grep -c no_proxy=localhost settings.env",
    "configure(no_proxy=None)",
    "httpx.get(url)  # never with trust_env=False",
    'def ask():\n    """Was once an HTTPConnection(host)."""',
    "requests.get(url, proxies={'https': os.environ['HTTPS_PROXY']})",
    "aiohttp.ClientSession(\n    trust_env=True,\n)",
]


def check(command, folder):
    (folder / "direct.py").write_text("httpx.get(url, trust_env=False)")
    refuse_bypass(program_text(["sh", "-c", command], folder), None)


@pytest.mark.parametrize("command", BYPASSES)
def test_a_bypass_is_refused(tmp_path, command):
    with pytest.raises(CannotRun, match="cannot be recorded or replayed"):
        check(command, tmp_path)


@pytest.mark.parametrize("command", INNOCENT)
def test_words_that_only_look_like_a_bypass_are_let_run(tmp_path, command):
    check(command, tmp_path)
