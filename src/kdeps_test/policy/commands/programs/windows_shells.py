"""`cmd` and PowerShell, as a command line may start them."""

from kdeps_test.policy.commands.options import values
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name

_PARAMETER_SIGNS = ("-", "/", "\u2013", "\u2014", "\u2015")

# `a[bc]` stands for `a`, `ab` and `abc`.
_CODE = "c[ommand] e[ncodedcommand] ec commandwithargs cwa"
_WITH_VALUE = """
    ex[ecutionpolicy] ep o[utputformat] of inp[utformat] if wo[rkingdirectory] wd config[urationname]
    configurationfile cus[tompipename] settings[file] w[indowstyle] encodeda[rguments] ea"""
_FLAGS = "noe[xit] nop[rofile] nol[ogo] noni[nteractive] i[nteractive] sta mta l[ogin] noprofileloadtime"


def _cmd(call: Invocation) -> None:
    for word in call.arguments:
        if not word.fixed:
            call.wildcard()
            return
        if word.text.startswith("/") and word.text.lstrip("/")[:1].lower() in ("c", "k", "r"):
            call.opaque("/c")
            return
    call.foreign_stdin()


def _powershell(call: Invocation) -> None:
    is_core = call.name.startswith("pwsh")
    texts = [text.strip().lower() for text in values(call.arguments)]
    position = _after_settings(call, texts, _WITH_VALUE if is_core else f"{_WITH_VALUE} v[ersion]")
    text, *following = texts[position : position + 2] or ["-"]
    if text == "-" or (_is_one_of(text, "f[ile]") and following == ["-"]):
        call.foreign_stdin()
    elif not (_is_one_of(text, "f[ile] h[elp] ?") or (is_core and _is_harmless_in_core(text))):
        call.opaque("-Command")


def _after_settings(call: Invocation, texts: list[str], with_value: str) -> int:
    position = 0
    while position < len(texts):
        has_value = position + 1 < len(texts) and call.arguments[position + 1].fixed
        if _is_one_of(texts[position], _FLAGS):
            position += 1
        elif has_value and _is_one_of(texts[position], with_value):
            position += 2
        else:
            break
    return position


def _is_harmless_in_core(text: str) -> bool:
    """Whether `pwsh` runs no inline code for this word. Unlike `powershell`, it takes an operand for a script."""
    if text.startswith("/"):
        return not _is_one_of(text, f"{_CODE} {_WITH_VALUE}")
    return _is_one_of(text, "v[ersion]") or (bool(text) and not text.startswith(_PARAMETER_SIGNS))


def _is_one_of(text: str, parameters: str) -> bool:
    forms = (parameter.rstrip("]").partition("[") for parameter in parameters.split())
    name = text[1:] if text.startswith(_PARAMETER_SIGNS) else ""
    return any(name.startswith(least) and (least + rest).startswith(name) for least, _, rest in forms)


PROGRAMS: dict[str, Handler] = by_name({"cmd cmd.exe": _cmd, "pwsh powershell pwsh.exe powershell.exe": _powershell})
