"""The registry of finding codes: every code that a report can show, with its level and what it means.

An error fails the run, a warning fails it only under `strict`, and a notice never does.
"""

from kdeps_test.results import Level

_ERRORS = {
    # The run
    "cancelled": "The run was stopped by a signal",
    "crash": "kdeps-test met a bug of its own",
    "ignored-document": "A file has a second YAML document, whose cases never run",
    "incomplete": "Cases were left out, though none had failed",
    "invalid": "A file could not be loaded",
    "missing-path": "A path that was named does not exist",
    "nested-option": "A settings file other than the main one gives an option",
    "no-cases": "No case was found",
    "strict": "There are warnings, which fail the run under strict",
    "unknown-code": "The settings or a comment silence a code that does not exist",
    "unwritable-report": "A report could not be written",
    "usage": "A flag or input is incorrect",
    # Merging
    "doubled-shard": "The report of one shard was given twice",
    "missing-shard": "The report of a shard is missing",
    "mixed-shards": "The reports come from splits into different numbers of shards",
    # Gates
    "excluded-suite": "A workflow that the base revision tested is no longer tested",
    "invalid-base": "A file of the base revision is invalid, so nothing could be compared",
    "loosened": "A policy decides an action less strictly, or a workflow accepts a request that it refused",
    "low-coverage": "The cases reach less than min-coverage asks for",
    "lowered-gate": "The settings turn off or lower a check that the base revision had",
    "made-public": "A route that needed a token no longer does",
    "may-loosen": "A change may be a loosening: no example was found, but no proof that it is harmless either",
    "no-base": "The base revision cannot be read",
    "removed-assertion": "An assertion that would now fail was removed or weakened",
    "uncompared-submodule": "A submodule has changed, and its files in the base revision cannot be read",
    "removed-case": "A case of the base revision is gone",
    "removed-policy": "A policy that the base revision tested is gone or no longer tested",
    "unguarded": "A policy rule can be removed without any case noticing",
    # Stubs and recordings
    "unused-stub": "A stub answered no request, or not as many as its `times` says",
}

_WARNINGS = {
    # Suites
    "memory-lost": "A suite's process had to be replaced, so later cases ran without the memory of earlier ones",
    "untested": "A policy or workflow has no cases. It is still validated",
    # init
    "commented-out": "A starter case cannot run yet",
    "fails-today": "A starter case is refused or gets a server error, and so fails",
    "missing-need": "A workflow names a connection that is not configured",
    "untried": "A starter case was not tried, since it has effects",
    # Policies
    "case-always-passes": "A case expects allow under at-least, which every decision meets",
    "conflicting-pattern": "A pattern stands in two lists that decide differently",
    "duplicate-policy-name": "Two policies have one name",
    "duplicate-pattern": "A pattern stands twice in one list",
    "minimum-version": "A policy asks for a later CyberBoar than the one that is followed",
    "unknown-secret-rule": "A policy switches off a secret rule that does not exist",
    "unused-audit-log": "The audit log has no event of any policy that was compared",
    # Stubs, recordings and models
    "not-recorded": "The recordings were not written",
    "stubs-ignored": "Stubs have no effect on the server at `base-url`",
    "tool-not-run": "A model asked for a tool that was not run",
    "unused-recording": "No call matched a recorded exchange",
    # A workflow's dependencies
    "cycle": "Resources require each other in a circle",
    "order-matters": "Resources that may run in any order affect each other",
    "own-output": "A step reads its own resource's output before it is stored",
    "read-without-requires": "A resource reads another's output without requiring it",
    "skipped-resource-read": "A caller can supply the output of a resource that was skipped",
    "unused-resource": "A resource is never run",
    # A workflow's requests
    "always-nil": "A lookup can never find a value",
    "empty-comparison": "A comparison with '' misses a value that is absent",
    "integer-rule": "A rule of type integer refuses every number",
    "metadata-name": "A missing request field gives kdeps' own value of that name",
    "route-parameter": "A route parameter captures nothing",
    "set-shadows-request": "A stored value hides the same field of every later request",
    # A workflow's responses
    "headers-dropped": "A response's headers are not sent",
    "status-code-ignored": "A response's statusCode is never read",
    "meta-dropped": "A response's `meta` is dropped",
    "success-ignored": "A response's `success: false` is dropped",
    "success-key": "A result with a `success` key is taken for the envelope",
    # A workflow's strings and expressions
    "call-as-text": "A call is passed on as text, and not evaluated",
    "empty-block": "A `{{ }}` block is always empty",
    "empty-step": "A step is neither an expression nor an action",
    "invalid-expression": "An expression fails when a request reaches it",
    "map-order": "A result depends on the random order of a map",
    "text-as-expression": "Ordinary text is evaluated as an expression",
    "two-blocks": "Two blocks in one string are read as one",
    # A workflow's components
    "input-as-text": "A list or map reaches a component as its printed text",
    "input-not-read": "get() of an input's bare name does not read the input",
    # A workflow's files
    "accidental-jinja": "A file is rendered by Jinja2, which changes its text",
    "config-ignored": "kdeps' config file is malformed, so none of it applies",
    "config-secret-missing": "kdeps' config file names a secret that the vault does not give",
    "misspelt-key": "A key that kdeps ignores is close to one that it knows",
    "second-document": "A file has a second YAML document, which kdeps does not read",
    # A workflow's cases
    "body-equals-envelope": "`body.equals` is compared with an envelope, which changes on each request",
    "equals-never-matches": "An `equals` value has a type that no answer can have",
    "grader-always-passes": "A grader passes on any answer",
    "grader-never-passes": "A grader fails on every answer",
    "retries-outlast-timeout": "A chat's retries take longer than any case waits",
    "threshold-rounded-up": "A threshold such as 0.67 needs one more passing run than it seems to",
    "filter-with-state": "A filter leaves out cases whose state the others may need",
    # Editions
    "edition-guessed": "No edition is pinned, and the editions differ on this line",
    "action-ignored": "A resource type that this edition no longer has is never run",
    "other-edition-key": "A key belongs to another edition, and this one ignores it",
    "native-action": "A workflow runs as v2.15, because it uses a resource type that later kdeps refuses",
}

_NOTICES = {
    # The run
    "left-out": "The settings left suites or cases out of the run",
    "not-intercepted": "In a replay, a command or script may have made a call that went live",
    "os-packages": "A workflow names system packages, which are not installed for it",
    "resource-stubbed": "A stub stood in for a resource, so its real work was not tested",
    "outline-only": "The built-in loader refuses a workflow, so only kdeps has judged it",
    "throwaway-token": "No API token is set, so the cases use one that was made up",
    "written": "init wrote a file",
    # Gates
    "changed": "A workflow differs from the base revision in a way that loosens nothing",
    "impact": "How many logged calls or everyday actions a change of a policy decides differently",
    "mutated": "How many of a policy's rules are tested well enough that a case would notice their loss",
    "needs-fixture": "A rule can be tested only with a fixture",
    "new-policy": "A policy was not tested in the base revision, so nothing was compared",
    "newly-allowed": "A change allows everyday or logged actions. For logged ones this is an error",
    "newly-asked": "A change makes everyday or logged actions ask. For logged ones that were denied, this is an error",
    "newly-denied": "A change denies everyday or logged actions",
    "not-compared": "A workflow that changed, or some of its cases, could not be compared",
    "option-after-dashes": "A wider command rule does not match its option after `--`",
    "option-as-glob": "A change of a policy affects an option only when it is written as a file-name glob",
    "other-case-asks": "A new ask rule also covers other letter cases, links or outer folders",
    "policy-edited": "A policy was edited, and no action was found that it decides differently",
    "shadowed": "A rule is redundant: other rules decide everything that it matches",
    "tightened": "A policy decides an action more strictly than before",
    "unproven-rule": "No case notices the loss of a rule, and no case that would could be found",
}

# These come from our guess at the user's edition of kdeps, and not from a trap in the workflow.
ABOUT_THE_EDITION = ("edition-guessed", "native-action")

# Warnings of earlier releases. Users' files may still silence them, which does no harm.
RETIRED: frozenset[str] = frozenset(
    {"stale-template-output", "status-unchecked", "cwd-without-workspace", "model-refused", "expects-failure"}
)

_BY_LEVEL: dict[Level, dict[str, str]] = {"error": _ERRORS, "warning": _WARNINGS, "notice": _NOTICES}

SUMMARIES: dict[str, str] = _ERRORS | _WARNINGS | _NOTICES
# The usual level. `allow-loosening`, for one, turns the errors of `base` into notices.
LEVELS: dict[str, Level] = {code: level for level, codes in _BY_LEVEL.items() for code in codes}
