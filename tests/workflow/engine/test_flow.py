"""Order, steps, items, loops and onError. The expected values are the answers of kdeps v2.15.1."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.editions import V2_15, V3
from kdeps_test.workflow.engine import state
from kdeps_test.workflow.engine.order import Cycle, execution_order


def workflow_of(resources, target="t", edition=V2_15):
    return SimpleNamespace(resources=resources, target=target, edition=edition)


def graph(**requires):
    return {name: SimpleNamespace(requires=tuple(needed)) for name, needed in requires.items()}


@pytest.mark.parametrize(
    ("resources", "order"),
    [
        (graph(t="ba", a="", b=""), "abt"),
        (graph(t="c", b="a", c="bb", a=""), "abct"),
        (graph(x="t", t="a", a="", y=""), "at"),
        (graph(a="c", b="", c="", t="ab"), "bcat"),
    ],
)
def test_dependencies_come_first_and_otherwise_file_order(resources, order):
    assert "".join(execution_order(workflow_of(resources))) == order


def test_v3_goes_depth_first_along_the_lists():
    resources = graph(a="", b="dc", c="a", d="", t="ba", unused="")
    assert "".join(execution_order(workflow_of(resources, edition=V3))) == "dacbt"


@pytest.mark.parametrize("edition", [V2_15, V3])
def test_a_long_chain_needs_no_recursion(edition):
    chain = {str(n): SimpleNamespace(requires=(str(n + 1),) * (n < 10_000)) for n in range(10_001)}
    assert execution_order(workflow_of(chain, "0", edition)) == list(reversed(chain))


def test_a_cycle_is_found_even_where_the_target_does_not_need_it():
    with pytest.raises(Cycle) as raised:
        execution_order(workflow_of(graph(t="", x="a", a="tb", b="a")))
    assert raised.value.ids == ["a", "b"]


def test_a_response_alone_precedes_the_after_steps_and_one_beside_an_action_follows_them(project):
    service = project("""
        - actionId: alone
          name: Alone
          before: ["set('s', 1)"]
          after: ["set('s', 2)"]
          apiResponse: {response: "get('s')"}
        - actionId: out
          name: Out
          requires: [alone]
          exec: {command: printf hi}
          after: ["set('s', get('out') ?? 3)"]
          apiResponse: {response: ["get('alone').data", "get('s')", "get('out').stdout"]}
    """)
    assert service.answer() == [1, 3, "hi"]


def test_items_are_spliced_and_their_neighbours_fall_through_at_the_ends(project):
    service = project("""
        - actionId: out
          name: Out
          items: [a, "{{ [nil, [1]] }}"]
          apiResponse: {response: ["get('prev')", "get('item')", "get('next')", "{{ item.index() }}"]}
    """)
    assert [each["data"] for each in service.answer(query={"prev": "P", "next": "N"})] == [
        ["P", "a", None, 0],
        ["a", None, [1], 1],
        [None, [1], "N", 2],
    ]


def test_a_map_item_gains_a_function_in_place_unless_only_a_command_sees_it(project):
    service = project("""
        - {actionId: a, name: A, items: ["get('quiet')"], exec: {command: "test {{ item.id }} = 1"}}
        - {actionId: b, name: B, items: ["get('marked')"], apiResponse: {response: 1}}
        - actionId: out
          name: Out
          requires: [a, b]
          apiResponse: {response: ["len(get('quiet'))", "len(get('marked'))", "set('copy', get('marked'))"]}
    """)
    assert service.answer({"quiet": {"id": 1.0}, "marked": {"id": 1.0}}) == [1, 2, False]


def test_a_failing_item_stays_in_scope(project):
    service = project("""
        - {actionId: a, name: A, items: ["0", "9"], exec: {command: "exit {{ item }}"}, onError: {action: continue}}
        - {actionId: out, name: Out, requires: [a], items: [p, q], apiResponse: {response: "get('item')"}}
    """)
    assert service.answer() == "9"


@pytest.mark.parametrize(
    ("loop", "output"),
    [
        ("{while: 'false'}", []),
        ("{while: 'loop.count() < 2'}", 0),
        ("{while: ' {{ loop.index() < 2 }} ', every: 1ms}", [0, 1]),
        ("{while: 'true', maxIterations: 3}", [0, 1, 2]),
        ("{while: 'true', at: ['2001-01-01', '2001-01-01T1:00:00.5+02:00', '2001-01-01T00:00:00']}", [0, 1, 2]),
        ("{while: 'true'}", list(range(1000))),
    ],
)
def test_rounds_of_a_loop(project, loop, output):
    resource = "- {actionId: out, name: Out, loop: %s, apiResponse: {response: 'len(loop.results())'}}"
    answer = project(resource % loop).answer()
    assert ([each["data"] for each in answer] if isinstance(answer, list) else answer) == output


def test_the_results_that_a_round_reads_do_not_grow_afterwards(project):
    service = project("""
        - {actionId: out, name: Out, loop: {while: loop.index() < 2}, apiResponse: {response: "{{ loop.results() }}"}}
    """)
    first = {"success": True, "data": []}
    assert service.answer() == [first, {"success": True, "data": [first]}]


def test_too_many_rounds_are_an_error_that_on_error_cannot_swallow(project, monkeypatch):
    monkeypatch.setattr(state, "MAX_ROUNDS", 50)
    service = project("- {actionId: out, name: Out, loop: {while: 'true'}, before: [x], onError: {action: continue}}")
    with pytest.raises(CannotRun, match="limit of 50 rounds"):
        service.send()


@pytest.mark.parametrize(
    ("response", "limit"),
    [("{{ loop.results() }}", "134,217,728"), ("a {{ loop.results() }} {{ loop.results() }}.", "16,777,216")],
)
def test_results_that_double_in_each_round_meet_a_limit(project, response, limit):
    service = project(f"- {{actionId: out, name: O, loop: {{while: 'true'}}, apiResponse: {{response: '{response}'}}}}")
    with pytest.raises(CannotRun, match=f"limit of {limit} characters"):
        service.send()


def test_a_type_that_is_not_built_is_an_error_that_on_error_cannot_swallow(project):
    service = project("- {actionId: out, name: Out, searchWeb: {query: x}, onError: {action: continue}}")
    with pytest.raises(CannotRun, match="does not run searchWeb") as raised:
        service.send()
    assert "`engine: kdeps`" in raised.value.help
    assert "`{resource: out, output: ...}`" in raised.value.help


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            "loop: {while: 'true'}, items: [a], after: [{exec: {command: exit 5}}], apiResponse: {response: 1}",
            "loop iteration 0 failed: item execution failed: after resource failed:"
            " inline resource at index 0 failed: command failed: exit status 5",
        ),
        (
            "before: [{note: 1}], apiResponse: {response: 1}",
            "inline before resource at index 0 failed: inline resource at index 0 has no valid resource type",
        ),
        (
            "before: [x, 'a }}']",
            "inline before resource failed: expression at index 1 failed:"
            " failed to parse expression: unclosed interpolation: missing }}",
        ),
        (
            "apiResponse: {response: {k: [1, a.b]}}",
            "failed to evaluate API response: failed to evaluate response field 'k':"
            " failed to evaluate response array element at index 1: failed to evaluate expression:"
            " expression compilation failed: unknown name a (1:1)\n | a.b\n | ^",
        ),
        ("items: ['a }}'], before: [x]", "failed to parse item: unclosed interpolation: missing }}"),
        (
            "loop: {while: 'true', every: '5'}, before: [x]",
            'loop every duration "5" is invalid: time: missing unit in duration "5"',
        ),
        (
            "loop: {while: 'true', every: 1s, at: [noon]}, before: [x]",
            "loop: 'every' and 'at' are mutually exclusive; set only one",
        ),
    ],
)
def test_the_message_of_a_handled_error(project, fields, message):
    service = project(f"- {{actionId: out, name: Out, onError: {{action: continue}}, {fields}}}")
    assert service.answer() == {"_error": {"handled": True, "message": message}}


@pytest.mark.parametrize(
    ("on_error", "attempts", "status"),
    [
        ("action: retry", 1, 500),
        ("action: retry, maxRetries: 2, retryDelay: soon, fallback: 1", 2, 500),
        ("action: retry, maxRetries: 9, retryDelay: 1ms", 3, None),
        ("action: retry, maxRetries: 9, when: ['len(error.code)', \"error.type == 'x'\"]", 1, 500),
        ("action: retry, maxRetries: 9, when: [\"{{ error.message endsWith '1' }}\"]", 3, None),
        ("action: continue, maxRetries: 9, when: ['false']", 1, None),
        ("action: Continue, fallback: 1", 1, 500),
    ],
)
def test_attempts(project, tmp_path, on_error, attempts, status):
    service = project(f"""
        - actionId: out
          name: Out
          exec: {{command: printf x >> ../attempts; grep -q xxx ../attempts}}
          onError: {{{on_error}}}
    """)
    failure = service.send().failure
    assert (len((tmp_path / "attempts").read_text()), failure and failure.status) == (attempts, status)


def test_a_fallback_is_used_as_written_if_any_part_of_it_fails(project):
    service = project("""
        - actionId: out
          name: Out
          before: ["len(nil)"]
          onError:
            action: continue
            expr: ["set('kind', error.type, 'item')", "len(nil)", "set('kind', 'unreached', 'item')"]
            fallback: ["get('kind')", "len(get('text'))", "a }}"]
    """)
    assert service.answer({"text": "abc"}) == ["execution_error", 3, "a }}"]
    assert service.answer() == ["get('kind')", "len(get('text'))", "a }}"]


@pytest.mark.parametrize(
    ("edition", "output"),
    [("v2.15", 1), ("v2", {"success": False, "data": 1, "_meta": {"headers": {"A": "2", "B": "<nil>"}}})],
)
def test_headers_keep_the_wrapper_of_a_response_in_the_later_edition(project, edition, output):
    resource = "- {actionId: out, name: Out, apiResponse: {success: false, response: 1, headers: {A: 1 + 1, B: a.b}}}"
    assert project(resource, edition=edition).answer() == output


def test_the_query_is_never_taken_for_a_wrapper(project):
    service = project("""
        - {actionId: out, name: Out, before: ["len(nil)"], onError: {action: continue, fallback: request.query}}
    """)
    query = {"success": "0", "data": "1"}
    assert service.answer(query=query) == query


def test_overlapping_requests_keep_their_own_state(project):
    service = project("""
        - actionId: a
          name: A
          items: ["get('n')"]
          before: ["set('mine', get('item'), 'item')"]
          exec: {command: sleep 0.05}
        - {actionId: out, name: Out, requires: [a], apiResponse: {response: ["get('mine')", "{{ item.values('a') }}"]}}
    """)
    together = threading.Barrier(8)

    def ask(number):
        together.wait()
        return service.answer({"n": number})

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(8))) == [[number, [number]] for number in range(8)]
