"""The fields of a chat, under the flat names that v2 gives them. The loader flattens v3's groups into these."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Annotated, Any

from kdeps_test.frozen import frozen_unique
from kdeps_test.workflow.actions.layouts import Decoded, Evaluated, Key, NewInV3, Scanned
from kdeps_test.workflow.model.judges import JUDGE, Judge, build_judge


@frozen_unique
class ScenarioEntry:
    role: Annotated[str, Evaluated()] = ""
    prompt: Annotated[str, Evaluated(), Scanned()] = ""
    name: Annotated[str, Evaluated()] = ""
    cache_control: str = ""


@frozen_unique
class Example:
    role: str = ""
    prompt: Annotated[str, Evaluated()] = ""
    name: str = ""
    cache_control: str = ""


@frozen_unique
class Parameter:
    type: str = ""
    description: str = ""
    items_type: str = ""
    required: bool = False
    enum: Sequence[str] = ()
    default: Any = None


@frozen_unique
class McpServer:
    server: str = ""
    transport: str = ""
    url: str = ""
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)


@frozen_unique
class Tool:
    name: str = ""
    script: str = ""  # the id of the resource that does the work
    description: str = ""
    strict: bool = False
    mcp: McpServer | None = None
    parameters: Mapping[str, Parameter] = field(default_factory=dict)


@frozen_unique
class Thinking:
    mode: str = ""
    budget_tokens: int = 0
    return_output: bool = False
    stream_thinking: bool = False
    interleave_thinking: bool = False


@frozen_unique
class AgentLoop:
    tools: Any = None
    session: Any = None
    max_rounds: int = 0


@frozen_unique
class Chat:
    # The model
    model: Annotated[str, Evaluated()] = ""
    backend: Annotated[str, Evaluated(), NewInV3()] = ""
    timeout: str = ""
    retries: Annotated[int | None, NewInV3()] = None
    streaming: bool = False
    context_size: int = 0
    prompt_caching: bool = False
    use_cache: bool = False
    thinking: Thinking | None = None

    # Sampling
    temperature: float | None = None
    max_tokens: int | None = None
    top_p: float | None = None
    top_k: int | None = None
    seed: int | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    repetition_penalty: float | None = None
    stop_words: Sequence[str] = ()
    candidate_count: int | None = None
    n: int | None = None
    min_length: int | None = None
    max_length: int | None = None

    # For one backend alone
    google_cached_content: str = ""
    google_harm_threshold: int = 0
    google_cloud_project: str = ""
    google_cloud_location: str = ""
    google_credentials_json: Annotated[str, Key("googleCredentialsJSON")] = ""
    google_credentials_file: str = ""
    anthropic_extended_output: bool = False
    anthropic_beta_headers: Sequence[str] = ()
    openai_legacy_max_tokens: Annotated[bool, Key("openAILegacyMaxTokens")] = False
    openai_web_search: Annotated[bool, Key("openAIWebSearch"), NewInV3()] = False
    ollama_think: bool = False
    ollama_keep_alive: str = ""
    ollama_pull_model: bool = False
    ollama_pull_timeout: str = ""
    ollama_num_ctx: int = 0

    # What the model is told
    prompt: Annotated[str, Evaluated(), Scanned(in_steps=True)] = ""
    role: Annotated[str, Evaluated()] = ""
    messages: Annotated[str, Evaluated()] = ""
    scenario: Sequence[ScenarioEntry] = ()
    files: Annotated[Sequence[str], Evaluated(), Scanned()] = ()
    prompt_vars: Mapping[str, str] = field(default_factory=dict)
    go_template: bool = False
    context_length: int = 0
    few_shot: Sequence[Example] = ()
    few_shot_select_k: int = 0
    few_shot_max_tokens: int = 0
    few_shot_embedding_model: str = ""
    few_shot_embedding_backend: str = ""
    sections: Annotated[Sequence[str], NewInV3()] = ()
    prompt_mode: Annotated[str, NewInV3()] = ""
    chain_of_thought: bool = False
    refine: Annotated[Any, NewInV3()] = None

    # The form of its answer
    json_response: bool = False
    json_response_keys: Annotated[Sequence[str], Evaluated()] = ()
    json_schema: Mapping[str, Any] = field(default_factory=dict)
    output_parser: str = ""

    # Tools
    tools: Sequence[Tool] = ()
    component_tools: Sequence[str] = ()
    tool_choice: str = ""
    max_tool_rounds: int = 0
    skills: Annotated[Sequence[str], NewInV3()] = ()
    loop: Annotated[AgentLoop | None, NewInV3()] = None

    # Retrieval
    knowledge: Annotated[Any, NewInV3()] = None
    retriever_context: Sequence[str] = ()
    retriever_context_top_k: int = 0
    retriever_context_max_tokens: int = 0
    chunk_size: int = 0
    chunk_overlap: int = 0
    chunk_splitter: str = ""

    # Guardrails
    judges: Annotated[Sequence[Judge], Decoded(JUDGE, build_judge), NewInV3()] = ()
    judge_preset: Annotated[str, NewInV3()] = ""
