"""The keys of kdeps' config file, and the environment variables that they stand for."""

from __future__ import annotations

from kdeps_test.workflow.model.shapes import ListOf, MapOf, Section, present, section

_PROVIDERS = (
    "openai", "anthropic", "google", "cohere", "mistral", "together", "perplexity", "groq", "deepseek", "openrouter",
    "xai", "maritaca", "ernie", "bedrock", "watsonx",
)  # fmt: skip
PROVIDER_KEYS = {
    **{f"{provider}_api_key": f"{provider.upper()}_API_KEY" for provider in _PROVIDERS},
    "huggingface_api_key": "HF_TOKEN",
    "cloudflare_api_token": "CLOUDFLARE_API_TOKEN",
}

_MODEL = section(
    text=["model", "backend", "base_url"],
    integer=["priority"],
    boolean=["default"],
    optional_integer=["min_tokens", "max_tokens"],
    optional_number=["cost_per_input_token", "cost_per_output_token"],
)._replace(shorthand="model")
_LLM = section(
    {"models": ListOf(_MODEL), **dict.fromkeys(PROVIDER_KEYS, "text")},
    text=["ollama_host", "backend", "base_url", "strategy", "models_dir", "aria2c_flags"],
    integer=["ctx_size"],
)
_RESOURCE_DEFAULTS = {
    "chat": section(
        text=["timeout"],
        integer=["context_length", "max_output_bytes"],
        boolean=["streaming"],
        optional_integer=["max_tokens"],
        optional_number=["temperature", "top_p", "frequency_penalty", "presence_penalty"],
    ),
    "http": section(
        text=["timeout", "proxy", "retry_backoff", "retry_max_backoff", "retry_on"],
        integer=["retry_max_attempts", "max_response_bytes"],
        boolean=["follow_redirects"],
    ),
    "python": section(text=["timeout"], integer=["max_output_bytes"]),
    "exec": section(text=["timeout"], integer=["max_output_bytes"]),
    "sql": section(text=["timeout"], integer=["max_rows"]),
    "onError": section(text=["action", "retry_delay"], integer=["max_retries"]),
}
_AUTH = section(text=["type", "username", "password", "token", "key", "value"])
_MAIL = MapOf(section(text=["host", "username", "password"], integer=["port"], boolean=["tls", "insecureSkipVerify"]))
_PROFILE = section(
    {
        "llm": present(_LLM),
        "defaults": present(section(text=["timezone", "python_version"], boolean=["offline_mode"])),
        "resource_defaults": present(section({kind: present(keys) for kind, keys in _RESOURCE_DEFAULTS.items()})),
        "sql_connections": MapOf(section(text=["connection"])),
        "http_connections": MapOf(section({"auth": _AUTH}, text=["proxy"])),
        "search_connections": MapOf(section(text=["apiKey"])),
        "smtp_connections": _MAIL,
        "imap_connections": _MAIL,
        "bot_connections": section(
            {
                "discord": section(text=["botToken"]),
                "telegram": section(text=["botToken"]),
                "slack": section(text=["botToken", "appToken", "signingSecret"]),
                "whatsapp": section(text=["phoneNumberId", "accessToken", "webhookSecret"]),
            }
        ),
        "identity": section(
            {"accounts": MapOf(section(text=["username", "password", "url"]))}, text=["name", "email", "address"]
        ),
    },
    text=["api_auth_token"],
)
CONFIG = Section(_PROFILE.keys | {"agents": MapOf(_PROFILE)})

VARIABLES = {
    "api_auth_token": "KDEPS_API_AUTH_TOKEN",
    "defaults.timezone": "TZ",
    "defaults.python_version": "KDEPS_PYTHON_VERSION",
    "defaults.offline_mode": "KDEPS_OFFLINE_MODE",
    "llm.ollama_host": "OLLAMA_HOST",
    "llm.backend": "KDEPS_DEFAULT_BACKEND",
    "llm.base_url": "KDEPS_LLM_BASE_URL",
    "llm.models": "KDEPS_LLM_MODELS",
    "llm.models_dir": "KDEPS_MODELS_DIR",
    "llm.ctx_size": "KDEPS_CTX_SIZE",
    **{f"llm.{key}": variable for key, variable in PROVIDER_KEYS.items()},
    **{
        f"resource_defaults.{kind}.{key}": f"KDEPS_{kind.replace('onError', 'on_error')}_{key}".upper()
        for kind, defaults in _RESOURCE_DEFAULTS.items()
        for key in defaults.keys
    },
}

# KDEPS_<KIND>_CONNECTIONS_<NAME>_<SUFFIX> sets the key at this path in that connection.
_MAIL_VARIABLES: dict[str, tuple[str, ...]] = {
    **{key.upper(): (key,) for key in ("host", "port", "username", "password", "tls")},
    "INSECURE_SKIP_VERIFY": ("insecureSkipVerify",),
}
CONNECTION_VARIABLES: dict[str, dict[str, tuple[str, ...]]] = {
    "SQL": {"CONNECTION": ("connection",)},
    "HTTP": {"PROXY": ("proxy",), **{f"AUTH_{key.upper()}": ("auth", key) for key in _AUTH.keys}},
    "SEARCH": {"API_KEY": ("apiKey",)},
    "SMTP": _MAIL_VARIABLES,
    "IMAP": _MAIL_VARIABLES,
}
