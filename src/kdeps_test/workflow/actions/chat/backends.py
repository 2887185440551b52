"""Which backend and model a chat goes to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.results import Location
from kdeps_test.workflow.actions.fields import USE_BASE_URL

DEFAULT_MODEL = "llama3.2:1b"


class Backend(NamedTuple):
    name: str
    speaker: str  # as its error messages call it
    default_url: str
    key_variable: str = ""
    prefix: str = "/v1"
    protocol: Literal["openai", "ollama", "anthropic"] = "openai"
    folds_system: bool = False  # system text is put in front of the first other message

    def base_url(self, environ: Mapping[str, str]) -> str:
        account = environ.get("CLOUDFLARE_ACCOUNT_ID") or "unknown"
        return environ.get("KDEPS_LLM_BASE_URL") or self.default_url.format(account=account)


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
        Backend("huggingface", "HuggingFace API", "https://api-inference.huggingface.co", "HF_TOKEN"),
        Backend(
            "cloudflare",
            "Cloudflare API",
            "https://api.cloudflare.com/client/v4/accounts/{account}/ai",
            "CLOUDFLARE_API_TOKEN",
        ),
    )
}
_NOT_BUILT = ("google", "cohere", "maritaca", "ernie", "bedrock", "watsonx", "m365")


def backend_name(environ: Mapping[str, str]) -> str:
    return environ.get("KDEPS_DEFAULT_BACKEND") or "file"


def current_backend(location: Location, environ: Mapping[str, str]) -> Backend:
    name = backend_name(environ)
    if name in _NOT_BUILT:
        raise CannotRun(f"kdeps-test does not speak to the {name} backend", location, USE_BASE_URL)
    if name not in BACKENDS:
        known = ", ".join(BACKENDS)
        raise ResourceError(f"unknown backend: {name}", location, f"set KDEPS_DEFAULT_BACKEND to one of: {known}")
    return BACKENDS[name]


def default_model(environ: Mapping[str, str]) -> str:
    """Empty if there is none."""
    if environ.get("KDEPS_LLM_ROUTER"):
        return "router"
    listed = environ.get("KDEPS_LLM_MODELS", "").partition(",")[0].strip()
    return listed or (DEFAULT_MODEL if backend_name(environ) == "file" else "")


def choose_model(named: str, location: Location, environ: Mapping[str, str]) -> str:
    model = named or default_model(environ)
    if not model:
        advice = "set model: <name> in the resource, or llm.models in ~/.kdeps/config.yaml"
        raise ResourceError(f"[1] no model configured for backend {backend_name(environ)}: {advice}", location)
    if model == "router" and not environ.get("KDEPS_LLM_ROUTER"):
        message = "[1] model is set to 'router' but no LLM router is configured in ~/.kdeps/config.yaml"
        raise ResourceError(message, location)
    if model in ("router", "auto-router"):
        raise CannotRun("kdeps-test does not run the model router", location, f"name a model, or {USE_BASE_URL}")
    return model
