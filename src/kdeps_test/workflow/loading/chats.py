"""kdeps' load checks of a chat and of judges. Its messages keep v2's names, and our advice gives the written ones."""

from __future__ import annotations

from kdeps_test.errors import InputError
from kdeps_test.golang.printing import quote
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.model import Action, Judge, KeyNames
from kdeps_test.workflow.model.judges import build_judge


def check_chat(chat: Action, keys: KeyNames) -> None:
    fields = chat.fields
    if not fields.get("prompt"):
        advice = f"add `{keys.in_chat('prompt')}:` under `chat:`"
        raise InputError("chat.prompt is required", chat.locate("prompt"), advice)
    if fields.get("loop", {}).get("maxRounds", 0) < 0:
        raise InputError("chat.loop.maxRounds must be non-negative", chat.locate("loop", "maxRounds"), "use 0 or more")
    has_judges = fields.get("judges") or "judges" in fields.get("auto", ())
    if has_judges and fields.get("judgePreset"):
        raise InputError("chat: set judges or judgePreset, not both", chat.locate("judgePreset"), "remove one of them")
    tools = {tool.get("name") for tool in fields.get("tools", ())}.union(fields.get("componentTools", ()))
    for index, judge in enumerate(map(build_judge, fields.get("judges", ()))):
        with prefixed(f"chat.judges[{index}]: "):
            check_judge(judge)
            for tool in judge.allowed_tools:
                if tool not in tools:
                    message = f"tool {quote(tool)} is not one of this chat's tools or componentTools"
                    raise InputError(message, tool.location, "add it to `tools.list` or `tools.components`")


def check_judge(judge: Judge) -> None:
    """What is asked of a chat's judges and an eval's alike."""
    if not judge.name.strip():
        raise InputError("judge needs a name", judge.location, "add `name:`")
    if not (judge.criteria.strip() or judge.graders):
        advice = "add `criteria:` for a model to apply, or `graders:`, which need no model"
        raise InputError(f"judge {quote(judge.name)} needs criteria or graders", judge.location, advice)
