import pytest
from support.project import line_at
from support.workflows import manifest


def case(*lines):
    return manifest(tests="- name: a\n  request: {path: /t}\n" + "".join(f"  {line}\n" for line in lines))


def path_check(entry):
    return case("assert:", "  body:", "    jsonPath:", f"      - {entry} # here")


def test_a_case_keeps_the_line_of_each_assertion(project):
    tests = """
        - name: 404
          timeout: 1m30s
          request: {method: post, path: t, query: {n: 1.50}, headers: {X-On: }, body: [1]}
          assert:
            status: 201
            headers:
              Vary: Origin
            body:
              contains: 42
              jsonPath:
                - path: $.a b[+01].0
                  exists: no
        - {name: plain, request: {path: /t}}
    """
    first, plain = project.load(manifest(tests=tests), edition="v2.15").cases
    assert (first.name, first.timeout, first.request[:5]) == (
        "404",
        90 * 10**9,
        ("POST", "t", {"X-On": ""}, {"n": "1.50"}, [1]),
    )
    expected = first.assertions
    (check,) = expected.json_paths
    assert (expected.status, expected.body_contains, check.steps, check.exists) == (201, "42", ("a b", 1, "0"), False)
    places = [expected.status_location, expected.headers["Vary"].location, expected.body_contains.location]
    lines = [line_at(place).strip() for place in (*places, check.location)]
    assert lines == ["status: 201", "Vary: Origin", "contains: 42", "exists: no"]
    assert (plain.request.method, plain.timeout, plain.assertions.status) == ("GET", 30 * 10**9, 0)


ALWAYS_INVALID = [
    (manifest(tests="- {request: {path: /t}} # here"), "tests[0]: name is required"),
    (manifest(tests="- {name: a, path: /t} # here"), 'test "a": request.path is required'),
    (
        manifest(tests="- {name: a, request: {path: /t, method: head}} # here"),
        'test "a": invalid method "head" (use GET, POST, PUT, DELETE, PATCH)',
    ),
    (case("assert:", "  status: 99 # here"), 'test "a": assert.status 99 out of range (100-599)'),
]
SERVED_BY_V2_15 = [
    *(
        (case(f"timeout: {text} # here"), f'test "a": invalid timeout "{text}" (use a positive duration such as 30s)')
        for text in ("10", "0s", "-1s")
    ),
    *(
        (
            path_check(f'{{path: "{path}", exists: true}}'),
            f'test "a": invalid jsonPath "{path}" (use $, .key, and [n] steps)',
        )
        for path in ("", "a", "$.", "$..a", "$['a']", "$[*]", "$[-1]", "$a", "$.*")
    ),
    *(
        (
            path_check(f"{{path: $, {checks}}}"),
            'test "a": jsonPath "$" needs exactly one of equals, contains, or exists',
        )
        for checks in ("equals: null", "contains: ''", "equals: 0, exists: false")
    ),
    (case("asert: {status: 200} # here"), 'test "a": unknown key `asert`'),
    (path_check("{path: $, exists: true, equal: 1}"), 'test "a": unknown key `assert.body.jsonPath[0].equal`'),
]


@pytest.mark.parametrize(("text", "message"), ALWAYS_INVALID + SERVED_BY_V2_15)
def test_invalid_case(project, text, message):
    error = project.refusal(text, edition="v2.15")
    assert error.message == f"workflow validation failed: [0] {message}"
    assert line_at(error.location).endswith("# here")


def test_a_server_checks_cases_only_as_its_edition_does(project):
    for text, _ in SERVED_BY_V2_15:
        assert project.load(text, "serve", "v2.15").cases == ()
    for text, message in ALWAYS_INVALID:
        assert project.refusal(text, "serve", "v2.15").message.endswith(message)
    assert "invalid timeout" in project.refusal(case("timeout: soon"), "serve", "v2").message


@pytest.mark.parametrize(
    ("line", "advice"),
    [("asert: {}", "did you mean `assert`?"), ("assert: {jsonPath: []}", "it belongs under `assert.body`")],
)
def test_an_unknown_key_gets_the_nearest(project, line, advice):
    assert project.refusal(case(line)).help == advice


def test_no_cases_is_said_before_validation(project):
    error = project.refusal(manifest(resources=""), "test")
    assert error.message == f"no tests defined: add a tests: list to {project.root}/workflow.yaml"


def test_a_near_miss_of_tests_is_an_error_even_where_cases_are_optional(project):
    error = project.refusal(case().replace("tests:", "test:"))
    assert (line_at(error.location), error.help) == ("test:", "is `test` meant to be `tests`?")
