"""Which backend and model a chat goes to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from kdeps_test.errors import NotBuilt, ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.workflow.editions import Edition

# kdeps still calls this host, so we do not put its successor in its place.
RETIRED_HUGGINGFACE_URL = "https://api-inference.huggingface.co"


@frozen
class Backend:
    name: str
    speaker: str  # as its error messages call it
    default_url: str
    key_variable: str = ""
    prefix: str = "/v1"
    protocol: Literal["openai", "ollama", "anthropic"] = "openai"
    folds_system: bool = False  # system text is put in front of the first other message
    is_override: bool = False  # it stands for any backend, at `KDEPS_LLM_OVERRIDE_URL`


BACKENDS = {
    backend.name: backend
    for backend in (
        Backend("file", "llamafile server", "http://127.0.0.1:8080", folds_system=True),
        Backend("gguf", "llama-server", "http://127.0.0.1:8081", folds_system=True),
        Backend("ollama", "ollama API", "http://localhost:11434", protocol="ollama"),
        Backend("anthropic", "anthropic API", "https://api.anthropic.com", "ANTHROPIC_API_KEY", protocol="anthropic"),
        Backend("openai", "OpenAI API", "https://api.openai.com", "OPENAI_API_KEY"),
        Backend("mistral", "mistral API", "https://api.mistral.ai", "MISTRAL_API_KEY"),
        Backend("together", "together API", "https://api.together.xyz", "TOGETHER_API_KEY"),
        Backend("perplexity", "perplexity API", "https://api.perplexity.ai", "PERPLEXITY_API_KEY", prefix=""),
        Backend("groq", "groq API", "https://api.groq.com", "GROQ_API_KEY", prefix="/openai/v1"),
        Backend("deepseek", "DeepSeek API", "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
        Backend("openrouter", "OpenRouter API", "https://openrouter.ai", "OPENROUTER_API_KEY", prefix="/api/v1"),
        Backend("xai", "xAI API", "https://api.x.ai", "XAI_API_KEY"),
        Backend("huggingface", "HuggingFace API", RETIRED_HUGGINGFACE_URL, "HF_TOKEN"),
        Backend(
            "cloudflare",
            "Cloudflare API",
            "https://api.cloudflare.com/client/v4/accounts/{account}/ai",
            "CLOUDFLARE_API_TOKEN",
        ),
    )
}
_NOT_BUILT = ("google", "cohere", "maritaca", "ernie", "bedrock", "watsonx", "m365")
_IGNORE_BASE_URL = ("anthropic", "huggingface", "cloudflare")  # after v2.15


def backend_name(named: str, environ: Mapping[str, str]) -> str:
    """`named` is the resource's own choice, which only v3 reads."""
    if named and named != "system":
        return named
    return environ.get("KDEPS_DEFAULT_BACKEND") or "file"


def override_url(environ: Mapping[str, str], edition: Edition) -> str:
    """The server that takes the chats of every backend, if one is set."""
    return environ.get("KDEPS_LLM_OVERRIDE_URL", "").rstrip("/") if edition.uniform_chat else ""


def given_url(backend: Backend, environ: Mapping[str, str], edition: Edition) -> str:
    """`KDEPS_LLM_BASE_URL`, if the backend heeds it."""
    if edition.uniform_chat and backend.name in _IGNORE_BASE_URL:
        return ""
    return environ.get("KDEPS_LLM_BASE_URL", "")


def server_url(backend: Backend, environ: Mapping[str, str], edition: Edition) -> str:
    """The address of the backend's server, without the prefix of its API."""
    given = given_url(backend, environ, edition)
    if given and edition.uniform_chat:
        return given.rstrip("/").removesuffix(backend.prefix)
    return given or backend.default_url.format(account=environ.get("CLOUDFLARE_ACCOUNT_ID") or "unknown")


def find_backend(name: str, location: Location, environ: Mapping[str, str], edition: Edition) -> Backend:
    if url := override_url(environ, edition):
        return Backend(name, "API", url, "OPENAI_API_KEY", is_override=True)
    if name in _NOT_BUILT:
        raise NotBuilt(f"kdeps-test does not support the {name} backend", location)
    if name not in BACKENDS:
        raise ResourceError(f"unknown backend: {name}", location, f"the backend must be one of: {', '.join(BACKENDS)}")
    return BACKENDS[name]


def default_model(backend: str, environ: Mapping[str, str], edition: Edition) -> str:
    """Empty if there is none."""
    if environ.get("KDEPS_LLM_ROUTER"):
        return "router"
    listed = environ.get("KDEPS_LLM_MODELS", "").partition(",")[0].strip()
    return listed or (edition.default_model if backend == "file" else "")


def choose_model(named: str, backend: str, location: Location, environ: Mapping[str, str], edition: Edition) -> str:
    model = named or default_model(backend, environ, edition)
    if not model:
        advice = "set model: <name> in the resource, or llm.models in ~/.kdeps/config.yaml"
        raise ResourceError(f"[1] no model configured for backend {backend}: {advice}", location)
    if model == "router" and not environ.get("KDEPS_LLM_ROUTER"):
        message = "[1] model is set to 'router' but no LLM router is configured in ~/.kdeps/config.yaml"
        raise ResourceError(message, location)
    if model in ("router", "auto-router"):
        raise NotBuilt("kdeps-test does not run the model router", location, "name a model")
    return model
