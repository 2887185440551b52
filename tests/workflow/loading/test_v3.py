"""v3's files: how the edition is told, what loads into the model, and what is refused at the line marked `# here`."""

import pytest
from support.project import line_at
from support.vaults import JSON_VAULT
from support.workflows import ANSWER_OK, COMPONENT, manifest

from kdeps_test.suites import Secret

V3 = manifest(v3=True)
NO_DEPLOY = manifest(server="", v3=True)
ASKS = "context: {prompt: Hi}"


def spare(*lines):
    """A manifest with a further resource, which nothing requires."""
    return manifest(f"{ANSWER_OK}\n- actionId: b\n  name: B\n" + "".join(f"  {line}\n" for line in lines), v3=True)


def responding(*lines):
    return spare("apiResponse: {response: 1}", *lines)


def chat(*lines):
    return spare("chat:", *(f"  {line}" for line in lines))


def deploying(line):
    return V3.replace("deploy:\n", f"deploy:\n  {line}\n")


def evaluating(*lines):
    return manifest(tests="- name: a\n  request: {path: /t}\n" + "".join(f"  {line}\n" for line in lines), v3=True)


def in_file(*lines):
    return {"workflow.yaml": V3, "resources/b.yaml": "actionId: b\nname: B\n" + "".join(f"{line}\n" for line in lines)}


def in_component(resource):
    text = f"{COMPONENT}metadata: {{name: c}}\nresources:\n  - {{actionId: i, name: I, {resource}\n"
    return {"workflow.yaml": V3, "components/c/component.yaml": text}


@pytest.mark.parametrize(
    ("files", "edition"),
    [
        (V3, "v3"),
        (NO_DEPLOY, "v3"),
        (manifest(), "v2"),
        (manifest("- {actionId: out, name: a, after: [{exec: {command: a}}]}"), "v2.15"),
        ({"resources/b.yaml": "{actionId: b, name: B, sql: {connectionName: a, query: b}}"}, "v2.15"),
    ],
)
def test_the_edition_is_told_from_the_keys(project, files, edition):
    assert project.load(files).edition.name == edition


OLD_KEYS = [
    (manifest().replace("settings:", "settings: # here") + "evals: []\n", "workflow.settings is now deploy, session"),
    (manifest().replace("settings:", "settings: # here") + "repl: {}\n", "workflow.settings is now deploy, session"),
    (V3 + "tests: # here\n", "workflow.tests is now evals"),
    (V3 + "memory: {} # here\n", "workflow.memory is now session"),
    (V3 + "agent: {} # here\n", "workflow.agent is now repl"),
    (V3 + "certFile: a # here\n", "workflow.certFile moved to workflow.deploy.certFile"),
    (V3 + "agentSettings: {} # here\n", "workflow.agentSettings moved to workflow.deploy.runtime"),
    (V3 + "llm: {} # here\n", "workflow.llm moved to workflow.repl"),
    (responding("loop: # here"), "resource.loop moved to resource.flow.loop"),
    (responding("workflow: {} # here"), "resource.workflow is now flow"),
    (responding("guardrails: {} # here"), "resource.guardrails is now validations"),
    (responding("flow: # here"), "resource.flow must be a mapping"),
    (responding("x: &a {}", "flow: *a # here"), "resource.flow must be a mapping"),
    (responding("x: &a {}", "flow:", "  <<: *a # here"), "unknown key resource.flow.<<"),
    (responding("flow: {needs: []} # here"), "unknown key resource.flow.needs"),
    (responding("after: [{chat: {prompt: a}}] # here"), "chat.prompt moved to chat.context.prompt"),
    (chat(ASKS, "model: llama3.2:1b # here"), "chat.model must be a mapping"),
    (chat(ASKS, "tools: [] # here"), "chat.tools must be a mapping"),
    (chat(ASKS, "backend: a # here"), "chat.backend moved to chat.model.backend"),
    (chat(ASKS, "jsonResponseKeys: [] # here"), "chat.jsonResponseKeys moved to chat.harness.output.keys"),
    (chat(ASKS, "fewShotSelectK: 1 # here"), "chat.fewShotSelectK moved to chat.context.fewShot.selectK"),
    (chat(ASKS, "judges: [] # here"), "chat.judges moved to chat.guardrails.judges"),
    (chat(ASKS, "harness: {output: {jsn: true}} # here"), "unknown key chat.harness.output.jsn"),
    (chat(ASKS, "model: {thinking: {mood: low}} # here"), "unknown key chat.model.thinking.mood"),
    (chat(ASKS, "loop: {while: a} # here"), "unknown key chat.loop.while"),
    (in_file("before: [a]", "requires: [] # here"), "resource.requires moved to resource.flow.requires"),
    (in_file("chat:", "  prompt: a # here"), "chat.prompt moved to chat.context.prompt"),
    (in_file("chat:", "  model: small # here"), "chat.model must be a mapping"),
    (in_component("before: [a], items: []} # here"), "resource.items moved to resource.flow.items"),
]


@pytest.mark.parametrize(("files", "message"), OLD_KEYS, ids=[message for _, message in OLD_KEYS])
def test_an_old_key_is_refused_with_its_line_and_its_new_place(project, files, message):
    error = project.refusal(files)
    assert f"line {error.location.line}: {message}" in error.message
    assert line_at(error.location).endswith("# here")


def test_the_advice_names_the_other_old_keys_of_the_file(project):
    error = project.refusal(responding("requires: []", "items: [] # here"))
    assert error.help.endswith(f"then see line {project.marked_line()} too")


REFUSALS = [
    (deploying("agentSettings: {} # here"), "unknown key deploy.agentSettings"),
    (deploying("runtime: {replicas: 1} # here"), "deploy.runtime.replicas is not allowed"),
    (deploying("runtime: {pythonVersion: 3.12} # here"), "deploy.runtime.pythonVersion is 3.12, but must be text"),
    (deploying("input: {sources: [bot]} # here"), "must be api or file or interactive"),
    (deploying("input: {file: {path: a}} # here"), "deploy.input needs sources or listen"),
    (deploying("input: {listen: [{socket: {}}]} # here"), "deploy.input.listen[0] must be exactly one of"),
    (deploying("limits: {timeout: 0s} # here"), 'deploy.limits.timeout "0s" must be a positive duration'),
    (deploying("limits: {timeout: 30} # here"), "deploy.limits.timeout is 30, but must be text"),
    (deploying("scale: {idle: -1s} # here"), "must be a duration that is not negative"),
    (deploying("scale: {min: 2, max: 1} # here"), "deploy.scale.max 1 is below"),
    (deploying("scale: {engine: hpa} # here"), "must be knative or keda"),
    (deploying("scale: {min: 0} # here\n  webServer: {portNum: 8080}"), "serves a second port"),
    (V3 + "repl: {mode: a} # here\n", "unknown key `repl.mode`"),
    (responding("flow: {items: [1]} # here"), "resources[1].flow.items[0] is 1, but must be text"),
    (responding("flow: {loop: {every: 1s}} # here"), "loop.while condition is required"),
    (spare("chat: {model: {name: a}} # here"), "chat.prompt is required"),
    (chat(ASKS, "model: {retries: many} # here"), "resources[1].chat.model.retries is text, but must be a whole"),
    (chat(ASKS, "model: {maxTokens: auto} # here"), "resources[1].chat.model.maxTokens is text"),
    (chat(ASKS, "guardrails: {judges: auto, judgePreset: a} # here"), "set judges or judgePreset, not both"),
    (chat(ASKS, "guardrails: {judges: [{criteria: a}]} # here"), "chat.judges[0]: judge needs a name"),
    (chat(ASKS, "guardrails: {judges: [{name: j}]} # here"), 'chat.judges[0]: judge "j" needs criteria or graders'),
    (
        chat(ASKS, "guardrails: {judges: [{name: j, criteria: a, allowedTools: [t]}]} # here"),
        'chat.judges[0]: tool "t" is not one of this chat\'s tools or componentTools',
    ),
    (chat(ASKS, "loop: {maxRounds: -1} # here"), "chat.loop.maxRounds must be non-negative"),
    (in_file("chat:", f"  {ASKS}", "  note: a # here"), "unknown key `chat.note`"),
    (in_file("chat:", f"  {ASKS}", "  model: {temperature: 3} # here"), "chat.model.temperature is 3, but must be"),
    (in_file("chat:", f"  {ASKS}", "  loop: {maxRounds: -1} # here"), "chat.loop.maxRounds is -1"),
    (in_file("before: [a]", "flow: {onError: {maxRetries: 11}} # here"), "flow.onError.maxRetries is 11"),
    (spare("vectorStore: {} # here"), "uses vectorStore directly; call the vector_store component instead"),
    (spare("git: {}").replace("actionId: b", "actionId: b # here"), "must specify at least one execution type"),
    (responding("validations: {check: ['{{ telephony.a }}']} # here"), 'unknown actionId "telephony"'),
    (evaluating("assert: # here"), "evals[0].assert is empty, but must be a map"),
    (evaluating("assert: {status: 0} # here"), "evals[0].assert.status is 0, but must be at least 100"),
    (evaluating("assert: {headers: {A: 1}} # here"), "evals[0].assert.headers.A is 1, but must be text"),
    (evaluating("timeout: soon # here"), 'eval "a": invalid timeout "soon"'),
    (evaluating("repeat: 1.5 # here"), "evals[0].repeat is 1.5, but must be a whole number"),
    (evaluating("judges: [{name: j, graders: [{kind: like}]}] # here"), "evals[0].judges[0].graders[0].kind is"),
    (evaluating("judges: [{criteria: a}] # here"), 'eval "a": judge needs a name'),
    (evaluating("judges: [{name: j, graders: []}] # here"), 'eval "a": judge "j" needs criteria or graders'),
    (evaluating("judges: [{name: j, criteria: a}] # here"), 'eval "a": judge "j" has criteria: set judgeModel.name'),
    (evaluating("judgeModel: {backend: a} # here"), "`evals[0].judgeModel.name` is missing"),
    (manifest(tests="- {request: {path: /t}} # here", v3=True), "evals[0]: name is required"),
    (V3 + "eval: [] # here\n", "no evals defined: add an evals: list to "),
]


@pytest.mark.parametrize(("files", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_refused(project, files, message):
    error = project.refusal(files)
    assert message in error.message
    assert line_at(error.location).endswith("# here")


@pytest.mark.parametrize(
    "files",
    [
        deploying("input: {listen: [{poll: {url: a}}]}"),
        deploying("scale: {min: 0, idle: 0s}\n  webServer: {portNum: 16395}"),
        chat(ASKS, "note: a"),
        chat("context: {prompt: \"{{ file('notes.txt') }}\"}"),
        responding("sql: 3"),
        responding("flow: {loop: {while: a, unknown: 1}}"),
        in_file("chat:", f"  {ASKS}", "  tools: {list: auto}", "  guardrails: {judges: auto}"),
        in_component("exec: {command: a}, flow: {items: [a]}}"),
        evaluating("judges: [{name: j, graders: [{kind: regex, pattern: '('}]}]"),
    ],
)
def test_accepted(project, files):
    assert project.load(files).edition.name == "v3"


def test_the_groups_are_undone_and_keep_their_lines(project):
    text = spare(
        "flow:",
        "  requires: [out]",
        "  onError: {action: continue}",
        "chat:",
        "  model: {name: small, retries: auto}",
        "  context:",
        "    prompt: Hi # here",
        "apiResponse: {model: ignored, meta: {backend: b}}",
    )
    resource = project.load(text).resources["b"]
    assert (resource.requires, resource.on_error.action) == (("out",), "continue")
    assert resource.action.locate("prompt").line == project.marked_line()


def test_an_eval_and_the_limits_reach_the_model(project):
    text = evaluating(
        "repeat: 3",
        "threshold: 0",
        "judgeModel: {name: small}",
        "judges: [{name: j, criteria: Short, graders: [{kind: json}]}]",
    )
    workflow = project.load(text.replace("deploy:\n", "deploy:\n  limits: {timeout: 2s}\n  runtime: {env: {A: b}}\n"))
    (case,) = workflow.cases
    assert (case.repeat, case.threshold, case.judge_model.name) == (3, 1.0, "small")
    assert [(judge.name, judge.criteria, judge.graders[0].kind) for judge in case.judges] == [("j", "Short", "json")]
    assert (workflow.run_timeout, workflow.agent_settings.env) == (2 * 10**9, {"A": "b"})


def test_a_pin_that_does_not_fit_is_explained(project):
    assert "pin the edition v3" in project.refusal(V3, edition="v2").help
    assert "workflow.settings is now" in project.refusal(manifest(), edition="v3").message
    half_moved = manifest() + "evals: []\n"
    assert "workflow.settings is now" in project.refusal(half_moved, edition="v2").message
    assert project.load(half_moved, "serve", "v2").edition.name == "v2"


@pytest.mark.parametrize(
    "text",
    [
        manifest(settings="sqlConnections: {} # here"),
        manifest(tests="- {name: a, request: {path: /t, query: {page: 2}}} # here"),
        manifest(tests="- {name: a, request: {path: /t}, assert: {status: 0}} # here"),
    ],
)
def test_late_v2_has_a_closed_schema_and_v2_15_has_not(project, text):
    error = project.refusal(text)
    assert line_at(error.location).endswith("# here")
    assert "if you deploy kdeps v2.15" in error.help
    assert project.load(text, edition="v2.15").edition.name == "v2.15"


@pytest.mark.parametrize("fields", ["model: {name: a}", "context: {prompt: a}"])
def test_a_v3_chat_in_a_v2_workflow_is_explained(project, fields):
    error = project.refusal({"resources/b.yaml": f"actionId: b\nname: B\nchat:\n  {fields}\n"})
    assert error.help.startswith("this chat has v3's groups")


def test_late_v2_does_not_know_the_key_sql(project):
    error = project.refusal(manifest("- {actionId: out, name: a, sql: {connectionName: a, query: b}}"), edition="v2")
    assert "must specify at least one execution type" in error.message
    assert "call the sql component instead" in error.help


CONFIG = """
api_auth_token: ${secret:TOKEN}
llm: {base_url: "http://${HOST}${UNSET}/$HOST"}
resource_defaults:
  sql:
    max_rows: ${ROWS}
"""


@pytest.fixture
def configured(project, monkeypatch):
    project.write({"config.yaml": CONFIG})
    monkeypatch.setenv("KDEPS_CONFIG_PATH", str(project.root / "config.yaml"))
    monkeypatch.setenv("HOST", "models")
    monkeypatch.setenv("ROWS", "7")
    monkeypatch.delenv("KDEPS_API_AUTH_TOKEN", raising=False)
    return project


def test_v3_expands_the_config_from_the_environment_and_the_vault(configured, monkeypatch):
    (configured.root / "secrets.age").write_bytes(JSON_VAULT)
    configured.write({"passphrase": "open\r\n"})
    monkeypatch.setenv("KDEPS_VAULT_PASSWORD_FILE", str(configured.root / "passphrase"))
    environ = configured.load(V3).environ
    assert (environ["KDEPS_LLM_BASE_URL"], environ["KDEPS_SQL_MAX_ROWS"]) == ("http://models/$HOST", "7")
    assert environ["KDEPS_API_AUTH_TOKEN"] == "from-the-vault"
    assert Secret("from-the-vault") in configured.events


@pytest.mark.parametrize(("has_vault", "reason"), [(True, "the vault is locked"), (False, "secret not found: TOKEN")])
def test_a_secret_that_the_config_cannot_have_is_empty_and_warned_about(configured, has_vault, reason):
    if has_vault:
        configured.write({"secrets.age": "age-encryption.org/v1\n"})
    workflow = configured.load(V3)
    (finding,) = workflow.findings
    assert (finding.code, finding.message.endswith(reason)) == ("config-secret-missing", True)
    assert "KDEPS_API_AUTH_TOKEN" not in workflow.environ


def test_v2_does_not_expand_the_config(configured):
    configured.write({"config.yaml": "llm: {base_url: '${HOST}'}"})
    assert configured.load(manifest()).environ["KDEPS_LLM_BASE_URL"] == "${HOST}"
