import os
from pathlib import Path

import pytest
from support.command import write
from support.workflows import manifest

from kdeps_test.errors import InputError
from kdeps_test.suites import Secret
from kdeps_test.workflow.loading.config import api_token, export_agent_environment


def configure(text, **variables):
    write(Path.home(), {".kdeps/config.yaml": text})
    os.environ.update(variables)


def test_the_profile_overrides_the_environment_but_only_after_jinja(project):
    config = """
        api_auth_token: general
        llm: {models: [a, {model: b}], ctx_size: 0}
        resource_defaults:
          exec: {timeout: 5s}
          chat: {temperature: 0, streaming: yes}
          onError: {max_retries: 3}
        agents:
          shop: {api_auth_token: " special ", resource_defaults: {exec: {timeout: 7s}, chat: {streaming: false}}}
    """
    configure(config, KDEPS_API_AUTH_TOKEN="outer")
    name = "{{ env.KDEPS_API_AUTH_TOKEN }} {{ env.KDEPS_EXEC_TIMEOUT }}{# #}"
    workflow = project.load(manifest(f"- {{actionId: out, name: '{name}', before: [a]}}"))
    assert (workflow.resources["out"].name, api_token(workflow.environ)) == ("outer 5s", "special")
    assert {name[6:]: value for name, value in workflow.environ.items() if name.startswith("KDEPS_")} == {
        "API_AUTH_TOKEN": " special ",
        "LLM_MODELS": "a,b",
        "EXEC_TIMEOUT": "7s",
        "CHAT_TEMPERATURE": "0",
        "CHAT_STREAMING": "true",
        "ON_ERROR_MAX_RETRIES": "3",
    }


def test_agent_settings_fill_only_what_does_not_exist_or_is_a_blank_setting(project):
    os.environ.update(KDEPS_API_AUTH_TOKEN=" ", BLANK="", OUTER="outer")
    settings = "agentSettings: {env: {KDEPS_API_AUTH_TOKEN: a, BLANK: b, OUTER: c, NEW: 010}}"
    workflow = project.load(manifest(settings=settings))
    environ = dict(workflow.environ)
    export_agent_environment(workflow, environ)
    assert [api_token(environ), *map(environ.get, ("BLANK", "OUTER", "NEW"))] == ["a", "", "outer", "010"]
    assert os.listdir(Path.home()) == []


def test_a_variable_that_cannot_be_set(project):
    workflow = project.load(manifest(settings="agentSettings: {env: {A=B: c}}"))
    with pytest.raises(InputError, match="environment setup failed: 'A=B'"):
        export_agent_environment(workflow, {})


def test_connection_variables_beat_the_file_and_secrets_are_announced(project):
    config = """
        llm: {openai_api_key: provider-key}
        sql_connections:
          main: {connection: "postgres://me:from-file@db/a"}
          other: {connection: "host=db password=plain-word"}
          local: {connection: "sqlite:///data/a@b.db"}
        http_connections:
          my_api: {auth: {type: bearer, token: old}}
    """
    configure(
        config,
        KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION="mysql://me:p%40ss@db/a",
        KDEPS_HTTP_CONNECTIONS_MY_API_AUTH_TOKEN="new",
    )
    loaded = project.load({}).config
    assert loaded.sql_connections["main"] == "mysql://me:p%40ss@db/a"
    assert loaded.http_connections == {"my_api": {"auth": {"type": "bearer", "token": "new"}}}
    secrets = {"provider-key", "p%40ss", "p@ss", "plain-word", "new"}
    assert secrets <= set(loaded.secrets)
    assert secrets | {"from-file", "old"} <= {event.value for event in project.events if isinstance(event, Secret)}
    assert not [secret for secret in loaded.secrets if "data" in secret]


@pytest.mark.parametrize("fault", ["llm: [never closed", "llm: {ctx_size: big}"])
def test_a_malformed_file_is_passed_over_whole(project, fault):
    configure(f"api_auth_token: from-file\n{fault}\n", KDEPS_SQL_CONNECTIONS_A_CONNECTION="sqlite://a")
    workflow = project.load({})
    assert [finding.code for finding in workflow.findings] == ["config-ignored"]
    assert (api_token(workflow.environ), workflow.config.sql_connections) == ("", {})


def test_the_router_is_given_as_json_and_the_context_size_is_never_overridden(project):
    config = """
        llm: {models: [a, {default: true, model: b, priority: 0}], strategy: fallback, ctx_size: 9}
    """
    configure(config, KDEPS_CTX_SIZE="1")
    environ = project.load({}).environ
    router = '{"strategy":"fallback","models":[{"model":"a"},{"model":"b","default":true}]}'
    assert (environ["KDEPS_LLM_ROUTER"], environ["KDEPS_CTX_SIZE"]) == (router, "1")


def test_loading_leaves_the_process_alone(project):
    configure("agents: {shop: {llm: {backend: openai}}}")
    before = dict(os.environ)
    assert project.load({}).environ["KDEPS_DEFAULT_BACKEND"] == "openai"
    assert dict(os.environ) == before
