"""The names of the components that come with kdeps and are not built here. A call of one is an error of the case."""

from __future__ import annotations

_NAMES = (
    "web_search", "wikipedia", "exa_search", "perplexity_search", "serpapi_search", "wolfram_alpha", "browser",

    "airtable_get", "airtable_patch", "airtable_post", "discord_get", "discord_post", "github_get", "github_post",
    "jira_get", "jira_post", "jira_put", "notion_get", "notion_patch", "notion_post", "slack_get", "slack_post",
    "slack_socket_open", "stripe_get", "stripe_post", "telegram_get", "telegram_post",

    "email", "zapier_list_actions", "zapier_run_action",

    "retrieve_context", "embedding_search", "embedding_vectorize", "cohere_rerank", "jina_rerank", "voyageai_rerank",

    "ocr_image", "transcribe_audio_offline", "hf_repo_files", "hf_search", "google_cache_create", "google_cache_delete",
    "google_cache_list",

    "read_file", "write_file", "edit_file", "list_files", "tail_file", "md5_file", "bash_exec", "bash_job_list",
    "bash_job_wait", "sql_query", "sql_list_tables", "sql_describe_table", "clipboard_copy",

    "code_definition", "code_diagnostics", "code_graph_all", "code_graph_file", "code_graph_topic", "code_hover",
    "code_index_folder", "code_references", "code_search", "code_symbols",

    "memory_save", "memory_search", "memory_delete", "memory_query", "approval_grant", "approval_list",
    "approval_request", "approval_revoke", "cron_create", "cron_delete", "cron_list", "cron_pause", "cron_resume",
    "instruct",
)  # fmt: skip
_FAMILIES = ("task_", "team_")


def is_shipped(name: str) -> bool:
    return name in _NAMES or name.startswith(_FAMILIES)
