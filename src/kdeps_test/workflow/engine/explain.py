"""Why a request ended as it did, told from its trace. Only a case that did not pass pays for this."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from kdeps_test.documents.nodes import Node, dotted
from kdeps_test.errors import ResourceError
from kdeps_test.results import Location, Note
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.engine.excerpts import excerpt
from kdeps_test.workflow.engine.failures import Rejection, RunStopped, chain, rejection_behind
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.engine.trace import Trace, TracedRead, Visit
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.model import Action, Resource

MAX_RESOURCES_SHOWN = 30
MAX_READS_SHOWN = 10  # for each resource

_KINDS_OF_VALUE = (
    (type(None), "nil"),
    (bool, "a boolean"),
    (str, "text"),
    ((int, float), "a number"),
    (list, "a list"),
    (dict, "a map"),
)

Path = Sequence[str | int]


def explain(trace: Trace, path: Path = ()) -> tuple[Note | None, tuple[Note, ...]]:
    """The cause, then what each resource did. `path` holds the steps of the JSON path that failed, if one did."""
    cause = _cause(trace, path)
    rejection = rejection_behind(trace.error) if trace.error else None
    further_reasons = rejection.reasons[1:] if rejection else ()
    if trace.error and any(visit.suspect for visit in trace.visits.values()) and _may_follow_from_an_output(trace):
        further_reasons = (_error_note("then: ", trace.error, None), *further_reasons)
    return cause, (*further_reasons, *_history(trace, cause))


def _cause(trace: Trace, path: Path) -> Note | None:
    visits = list(trace.visits.values())
    suspects = [visit for visit in visits if visit.suspect]
    if suspects and _may_follow_from_an_output(trace):
        visit = suspects[-1]
        assert visit.suspect
        return _error_note(f"{_named(visit)}: ", visit.suspect, visit.resource.location)
    if isinstance(trace.error, RunStopped):
        inner = _error_note("", chain(trace.error)[1], None)
        return Note(f"{trace.error.explanation}: {inner.message}", trace.error.location)
    if trace.error:
        links = chain(trace.error)
        culprit = next((visit for link in reversed(links) for visit in visits if visit.error is link), None)
        if culprit is None:
            return _error_note("", trace.error, None)
        verb = "refused the request" if culprit.ending == "rejected" else "failed"
        return _error_note(f"{_named(culprit)} {verb}: ", trace.error, culprit.resource.location)
    if unfinished := [visit for visit in visits if visit.ending == "unfinished"]:
        resource = unfinished[-1].resource
        return Note(f"{_named(unfinished[-1])} was still running", (resource.action or resource).location)
    if trace.target is None or not visits:
        return None
    if error := trace.visit(trace.target).error:
        opening = f'the target "{trace.target.id}" failed, and the answer comes from its onError: '
        return _error_note(opening, error, trace.target.location)
    return _source_of_answer(trace.target, path)


def _may_follow_from_an_output(trace: Trace) -> bool:
    """Whether the request ended in an answer, a refusal or a broken expression, and not in a failed action."""
    if trace.error is None:
        return all(visit.ending != "unfinished" for visit in trace.visits.values())
    return isinstance(chain(trace.error)[-1], ExpressionError | Rejection)


def _error_note(opening: str, error: ResourceError, fallback: Location | None) -> Note:
    """A note with the words of the error's first cause, at the innermost place that its chain names."""
    links = chain(error)[::-1]
    first = links[0]
    message = first.explanation or next((link.explanation for link in links if link.explanation), first.message)
    if isinstance(first, ExpressionError):
        message += f"\n{excerpt(first.source, first.offset)}"
    return Note(opening + message.rstrip(), next((link.location for link in links if link.location), fallback))


def _source_of_answer(target: Resource, path: Path) -> Note:
    response = target.response
    if response is None:
        maker = f"{target.action.kind} action" if target.action else "steps"
        return Note(f'the answer is the output of the {maker} of "{target.id}"', (target.action or target).location)
    node = response.node.get("response")
    if node is None or not path or path[0] != "data":
        return _whole_answer(target, response)
    position = _after_wrappers(target, path)
    if position == 1 and node.get("success"):
        if (data := node.get("data")) is None:
            message = (
                f'the response of "{target.id}" has a success key, so kdeps keeps only its data key, and it has none'
            )
            return Note(message, node.value["success"].entry_location)
        node = data
    while position < len(path) and (child := node.get(path[position])):
        node, position = child, position + 1
    return _field_note(target, node, path, position)


def _whole_answer(target: Resource, response: Action[Any]) -> Note:
    return Note(f'the answer comes from the response of "{target.id}"', response.locate("response"))


def _after_wrappers(target: Resource, path: Path) -> int:
    """A response that is repeated answers with a list of `{success, data}` maps."""
    position = 1
    if target.items or target.loop:
        while position < len(path) and isinstance(path[position], int):
            position += 1
        if 1 < position < len(path) and path[position] == "data":
            position += 1
    return position


def _field_note(target: Resource, node: Node, path: Path, position: int) -> Note:
    reached = f"$.{dotted(path[:position])}"
    message = f'{reached} comes from this field of "{target.id}"'
    if not isinstance(node.value, dict | list):
        message += f"\n{excerpt(node.text)}" if node.text.strip() else ""
    elif position < len(path):
        step = path[position]
        message += f", which has no entry {step}" if isinstance(step, int) else f', which has no key "{step}"'
    return Note(message, node.entry_location)


def _history(trace: Trace, cause: Note | None) -> Iterator[Note]:
    focus = cause.location if cause else None
    unrelated = _of_other_routes(trace, focus)
    visits = [
        visit for visit in trace.visits.values() if not (visit.is_for_another_route and visit.resource.id in unrelated)
    ]
    if (hidden := len(visits) - MAX_RESOURCES_SHOWN) > 0:
        yield Note(f"{hidden} earlier resources are not shown")
    for visit in visits[-MAX_RESOURCES_SHOWN:]:
        ending = ending_note(visit)
        if not (cause and cause.message.startswith(f"{ending.message}:")):
            yield ending
        for error in list(visit.passed_over.values())[:MAX_READS_SHOWN]:
            yield _error_note("  an error that kdeps passes over: ", error, None)
        is_bystander = trace.error is not None and visit.ending == "ran"
        reads = [read for read in visit.reads if not (is_bystander and _is_as_expected(read, visit.request))]
        reads = [read for read in reads if not (read.name in unrelated and read.origin.startswith("nothing"))]
        yield from _read_notes(reads, visit, trace, focus)


def _of_other_routes(trace: Trace, focus: Location | None) -> set[str]:
    """The ids of the resources that were skipped for their routes or methods, and that the cause did not need.

    A line that reads one resource for each route needed the others only if it broke, or if none of them ran.
    """
    visits = trace.visits.values()
    skipped = {str(visit.resource.id) for visit in visits if visit.is_for_another_route}
    ran = {str(visit.resource.id) for visit in visits if visit.ending != "skipped"}
    read_by_cause = {read.name for visit in visits for read in visit.reads if _is_at(read, focus)}
    if trace.error or ran.isdisjoint(read_by_cause):
        return skipped - read_by_cause
    return skipped


def ending_note(visit: Visit) -> Note:
    """What became of a resource."""
    name, location, request = _named(visit), visit.resource.location, visit.request
    attempts = f" in {visit.attempts} attempts" if visit.attempts > 1 else ""
    if visit.ending == "skipped" and visit.skip and request:
        key, entry = visit.skip.key, visit.skip.entry
        reasons = {
            "skip": f"this is true\n{excerpt(entry)}",
            "methods": f"{request.method} is not listed",
            "routes": f"no entry matches {request.path}",
        }
        return Note(f"{name} was skipped by validations.{key}: {reasons[key]}", entry.location)
    if visit.ending == "handled" and visit.error:
        return _error_note(f"{name} failed{attempts}, and onError continued: ", visit.error, location)
    if visit.ending == "ran" and visit.stub:
        return Note(f"{name} got its output from this stub", visit.stub)
    times = f" {visit.runs} times" if visit.runs != 1 else ""
    endings = {
        "ran": f"ran{attempts or times}",
        "failed": f"failed{attempts}",
        "rejected": "refused the request",
        "skipped": "was skipped",
    }
    return Note(f"{name} {endings.get(visit.ending, 'did not finish')}", location)


def _read_notes(reads: list[TracedRead], visit: Visit, trace: Trace, focus: Location | None) -> Iterator[Note]:
    """A note for each read. Those at the cause come first, so that the limit never hides them."""
    reads = sorted(reads, key=lambda read: not _is_at(read, focus))
    for read in reads[:MAX_READS_SHOWN]:
        message = f"  {_as_written(read)} found {_finding(read, visit.request)}"
        meant = _name_meant(read, visit, trace) if _is_at(read, focus) else None
        yield Note(f"{message}; did you mean `{meant}`?" if meant else message, read.location)
        if read.stored_at and (read.is_left_over or _is_at(read, focus)):
            yield Note(f"    {'an earlier' if read.is_left_over else 'this'} request stored it here", read.stored_at)
    if len(reads) > MAX_READS_SHOWN:
        yield Note("  further get() calls are not shown")


def _name_meant(read: TracedRead, reader: Visit, trace: Trace) -> str | None:
    """The resource, or the field of the request, whose name a read that found nothing seems to misspell."""
    if read.origin != "nothing" or read.source:
        return None
    names = [str(visit.resource.id) for visit in trace.visits.values() if visit is not reader]
    if reader.request:
        names += [*reader.request.query, *(reader.request.body or ())]
    return None if read.name in names else likely_meant(read.name, names)


def _is_as_expected(read: TracedRead, request: Request | None) -> bool:
    is_odd = read.origin.startswith(("nothing", "kdeps' own")) or (read.stored_at and read.is_left_over)
    return not (is_odd or _hidden_place(read, request))


def _is_at(read: TracedRead, focus: Location | None) -> bool:
    return bool(read.location and focus and (read.location.file, read.location.line) == (focus.file, focus.line))


def _as_written(read: TracedRead) -> str:
    if read.source is None:
        return f"{{{{ {read.name} }}}}"
    return f"get('{read.name}', '{read.source}')" if read.source else f"get('{read.name}')"


def _finding(read: TracedRead, request: Request | None) -> str:
    if read.origin.startswith("nothing"):
        return read.origin
    finding = f"{_kind_of(read.value_type)} in {read.origin}"
    hidden = _hidden_place(read, request)
    return f"{finding}, which hides {hidden}'s value" if hidden else finding


def _hidden_place(read: TracedRead, request: Request | None) -> str:
    """Where the request has the name too, if an earlier place won."""
    if not request or read.source or read.origin == "the query":
        return ""
    if read.name in request.query:
        return "the query"
    return "the body" if read.name in (request.body or ()) and read.origin != "the body" else ""


def _kind_of(value_type: type[Any]) -> str:
    return next((words for types, words in _KINDS_OF_VALUE if issubclass(value_type, types)), "a value")


def _named(visit: Visit) -> str:
    name = f'resource "{visit.resource.id}"'
    if visit.resource.component:
        name += f' of component "{visit.resource.component}"'
    return f'{name} of agent "{visit.agent}"' if visit.agent else name
