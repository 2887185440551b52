"""A real small model under Ollama and under llama.cpp, and the example that was recorded from it."""

import os
import shutil
from pathlib import Path

import psutil
import pytest
from support.chats import in_own_network, suite, verdicts, warnings_of
from support.command import REPOSITORY, need_program, write

MODEL = "smollm2:135m"
EXAMPLE = REPOSITORY / "examples" / "support-desk"
RECORDINGS = "kdeps-test.recordings.yaml"


def capital(model, backend):
    """The later edition sends the temperature, so the answer does not vary."""
    chat = {"model": model, "prompt": "What is the capital of France?", "temperature": 0, "maxTokens": 20}
    asks = {"name": "asks", "timeout": "60s", "request": {"path": "/api"}, "assert": {"body": {"contains": "Paris"}}}
    return suite({"chat": chat}, [asks], edition="v2", env={"KDEPS_DEFAULT_BACKEND": backend})


def servers_of(root):
    home = str(root.parent / f"{root.name}-home")
    return [found for found in psutil.process_iter(["environ"]) if (found.info["environ"] or {}).get("HOME") == home]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Ollama's model folder, with the model converted into it. It is kept in the user's cache between runs."""
    need_program("ollama")
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kdeps-test" / "ollama"
    if not list(folder.glob("manifests/*/library/smollm2/135m")):
        from huggingface_hub import snapshot_download

        root = tmp_path_factory.mktemp("convert")
        wanted = {"allow_patterns": ["*.json", "model.safetensors", "merges.txt"], "ignore_patterns": ["*/*"]}
        shutil.copytree(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", **wanted), root / "weights")
        # The earlier edition sends no limit on a reply's length, and threads crawl when they share a busy core.
        write(root, {"Modelfile": "FROM ./weights\nPARAMETER num_predict 32\nPARAMETER num_thread 1\n"})
        script = f"""
            ollama serve > ollama.log 2>&1 &
            trap "kill $!" EXIT
            until ollama list; do kill -0 $!; sleep 0.2; done
            ollama create {MODEL}
            run"""
        in_own_network(root, script, OLLAMA_MODELS=str(folder))
    return folder


@pytest.mark.real_parts
def test_ollama_is_started_for_both_of_its_protocols_and_stopped(tmp_path, store):
    write(tmp_path / "later", capital(MODEL, "ollama"))
    chat = {"model": MODEL, "prompt": "Say only: hello", "streaming": True}
    done = {
        "name": "streams",
        "timeout": "60s",
        "request": {"path": "/api"},
        "assert": {"body": {"contains": "eval_count"}},
    }
    write(tmp_path / "earlier", suite({"chat": chat}, [done], env={"KDEPS_DEFAULT_BACKEND": "ollama"}))
    output, report = in_own_network(tmp_path, "run", OLLAMA_MODELS=str(store))
    assert verdicts(report) == {"asks": ("passed", ""), "streams": ("passed", "")}, output.stdout
    assert servers_of(tmp_path) == []


@pytest.mark.real_parts
def test_llama_server_is_started_and_stopped(tmp_path, store):
    need_program("llama-server")
    gguf = max((store / "blobs").iterdir(), key=lambda blob: blob.stat().st_size)
    output, report = in_own_network(write(tmp_path, capital(str(gguf), "gguf")), "run")
    assert verdicts(report) == {"asks": ("passed", "")}, output.stdout
    assert servers_of(tmp_path) == []


@pytest.mark.real_parts
def test_the_example_can_be_recorded_again(tmp_path, store):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(RECORDINGS))
    script = """
        python3 -m http.server --bind 127.0.0.1 --directory carrier 8099 2> /dev/null &
        run --recordings record
        kill $!
        run --strict"""
    output, report = in_own_network(tmp_path, script, OLLAMA_MODELS=str(store))
    assert (report["exitCode"], report["suites"][0]["upstreams"]) == (0, ["replayed", "stubbed"]), output.stdout


def test_the_example_passes_from_its_recordings(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    done, report = in_own_network(tmp_path, "run --strict")
    assert (report["exitCode"], report["totals"]["passed"]) == (0, 4), done.stdout
    assert warnings_of(report) == []
