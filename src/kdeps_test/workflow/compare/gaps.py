"""The findings for a workflow that goes untested or uncompared."""

from kdeps_test.results import Change, Finding, Location


def no_longer_tested(name: str, why: str, manifest: str) -> Finding:
    change = Change("loosens", "workflow", name, "workflow", "tested", f"not tested: {why}")
    message = f'the workflow "{name}" is no longer tested: {why}'
    return Finding("error", "excluded-suite", message, Location(manifest), change=change)


def not_compared(message: str, manifest: str) -> Finding:
    return Finding("notice", "not-compared", message, Location(manifest))
