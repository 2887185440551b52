"""Our PowerShell parser against pwsh's own."""

from support.powershell_lines import generated_lines
from support.powershell_outlines import our_outline, pwsh_outlines

from kdeps_test.policy.commands.analysis import Unparseable

# pwsh finds these after parsing, when it checks what a script means. We read such a script as it stands.
ERRORS_OF_MEANING = {
    "CmdletNotInAllowedListForDataSection",
    "ControlLeavingFinally",
    "MemberAlreadyDefined",
    "StreamAlreadyRedirected",
    "VariableNotLocal",
}


def test_generated_lines_are_read_as_pwsh_reads_them(tmp_path):
    lines = generated_lines(seed=4, count=600)
    valid = 0
    for line, theirs in zip(lines, pwsh_outlines(lines, tmp_path), strict=True):
        if ERRORS_OF_MEANING.intersection(theirs["errors"]):
            continue
        try:
            ours = our_outline(line)
        except Unparseable as refusal:
            assert theirs["errors"] or "CyberBoar does not read" in str(refusal), line  # noqa: PT017
        else:
            assert (theirs["errors"], sorted(theirs["items"])) == ([], ours), line
            valid += 1
    assert 200 < valid < 500
