"""What changed in a workflow's routes, validations, prompts, models, hosts and recorded token counts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from kdeps_test.results import Finding, Location
from kdeps_test.workflow.cases.comparison import without_ids_and_times
from kdeps_test.workflow.compare.edit import Edit
from kdeps_test.workflow.compare.outline import HOST_IN_URL
from kdeps_test.workflow.compare.records import ObservedCase, Outline, Tried
from kdeps_test.workflow.http.routing import PathPattern
from kdeps_test.workflow.model import Route


def of_routes(edit: Edit) -> Iterator[Finding]:
    old, new = _endpoints(edit.then), _endpoints(edit.now)
    gone = {title: route for title, route in old.items() if title not in new}
    for title, route in new.items():
        opener = _opener(route, edit.now)
        access = "public" if opener else "private"
        if opener and _was_private(title, route, gone, edit.then):
            change = edit.loosening(f"route {title}", "private", "public", f"{title} with no token", "401", "let in")
            message = f"the route {title} was made public, so it needs no token"
            yield Finding("error", "made-public", message, opener.location, change=change)
        elif title not in old:
            yield edit.informs(f"route {title}", "", access, route.location)
        elif _opener(old[title], edit.then) and not opener:
            yield edit.informs(f"route {title}", "public", access, route.location)
    beside = edit.now.routes[0].location if edit.now.routes else Location(edit.now.file)
    for title, route in gone.items():
        yield edit.informs(f"route {title}", "public" if _opener(route, edit.then) else "private", "", beside)


def _endpoints(outline: Outline) -> dict[str, Route]:
    return {f"{method} {route.path}": route for route in outline.routes for method in route.methods}


def _opener(route: Route, outline: Outline) -> Route | None:
    """The public route that covers this one's path. kdeps does not look at the method when it lets a request in."""
    public = [each for each in (route, *outline.routes) if each.public and each in outline.routes]
    return next((each for each in public if PathPattern(each.path).fits(route.path)), None)


def _was_private(title: str, route: Route, gone: dict[str, Route], then: Outline) -> bool:
    """Whether the base served the path only with a token, or had a private route that this one replaces."""
    if _opener(route, then):
        return False
    if any(PathPattern(each.path).fits(route.path) for each in then.routes):
        return True
    method = title.partition(" ")[0]
    return any(other.startswith(f"{method} ") and not _opener(each, then) for other, each in gone.items())


def of_guards(edit: Edit) -> Iterator[Finding]:
    """What the validations and the server's limits lost and gained, which no case need show."""
    old, new = edit.then.guards, edit.now.guards
    for title in {**new, **old}:
        before, after = old.get(title, {}), new.get(title, {})
        is_renamed = title not in new and any(new[other].keys() == before.keys() for other in new.keys() - old.keys())
        if title not in old or is_renamed or before.keys() == after.keys():
            continue
        lost = [line for line in before if line not in after]
        gained = [line for line in after if line not in before]
        where = after[gained[0]] if gained else next(iter(after.values()), Location(edit.now.file))
        yield edit.informs(title, ", ".join(lost), ", ".join(gained), where)


def of_chats(edit: Edit, tried: Sequence[Tried]) -> Iterator[Finding]:
    """What is written is shown if that changed. Otherwise what was sent is, since a prompt can come from elsewhere."""
    old, new = edit.then.chats, edit.now.chats
    # A renamed resource has the same texts under other titles.
    lost = {old[title].text for title in old.keys() - new.keys()}
    gained = {new[title].text for title in new.keys() - old.keys()}
    is_edited = False
    for title in {**new, **old}:
        before, after = (side[title].text if title in side else "" for side in (old, new))
        is_renamed = (title not in new and before in gained) or (title not in old and after in lost)
        if before != after and not is_renamed:
            is_edited = True
            yield edit.informs(title, before, after, new[title].location if title in new else Location(edit.now.file))
    if not is_edited:
        yield from _of_first_chat_sent(edit, tried)


def _of_first_chat_sent(edit: Edit, tried: Sequence[Tried]) -> Iterator[Finding]:
    for each in tried:
        for before, after in zip(_chats_sent(each.then), _chats_sent(each.now), strict=False):
            parts = [
                part for part in before if without_ids_and_times(before[part]) != without_ids_and_times(after[part])
            ]
            where = edit.changed_line("chat") or Location(edit.now.file)
            for part in parts:
                yield edit.informs(f"{part} sent", before[part], after[part], where, each.case.steps[0].text)
            if parts:
                return


def _chats_sent(outcome: ObservedCase) -> list[dict[str, str]]:
    chats = [outgoing.call.chat for step in outcome.answered for outgoing in step.calls]
    return [{"model": str(chat.model), "prompt": str(chat.prompt)} for chat in chats if chat]


def of_hosts(edit: Edit, tried: Sequence[Tried]) -> Iterator[Finding]:
    finished = [each for each in tried if not (each.then.stopped or each.now.stopped)]
    old = {*edit.then.hosts, *_hosts_called(each.then for each in finished)}
    new = {*edit.now.hosts, *_hosts_called(each.now for each in finished)}
    if old != new:
        lines = [edit.now.hosts[host] for host in sorted(new - old) if host in edit.now.hosts]
        where = lines[0] if lines else edit.changed_line("url") or Location(edit.now.file)
        yield edit.informs("outgoing hosts", ", ".join(sorted(old - new)), ", ".join(sorted(new - old)), where)


def _hosts_called(outcomes: Iterable[ObservedCase]) -> set[str]:
    calls = [outgoing.call for outcome in outcomes for step in outcome.answered for outgoing in step.calls]
    return {host.lower() for call in calls if not call.chat for host in HOST_IN_URL.findall(call.url)[:1]}


def of_tokens(edit: Edit) -> Iterator[Finding]:
    old, new = edit.then.tokens, edit.now.tokens
    if old.text != new.text:
        yield edit.informs("recorded tokens", old.text, new.text, new.location if new.text else Location(edit.now.file))
