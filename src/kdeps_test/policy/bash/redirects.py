"""What redirections mean: the files that they open, and the text that they put on standard input."""

from kdeps_test.policy.bash.expansion import Expander, has_zsh_flag, is_unportable
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.commands.analysis import ANY_WORD, Access, Reference, Word, fixed_word
from kdeps_test.policy.commands.escapes import unescape_heredoc
from kdeps_test.policy.commands.references.finder import PathFinder


def opened_files(redirect: tree.Redirect, expander: Expander, finder: PathFinder) -> list[Reference]:
    operator, text = redirect.operator, redirect.target.unquoted
    is_descriptor = operator in ("<&", ">&") and (text == "-" or (text.isascii() and text.isdigit()))
    if is_descriptor or operator.startswith("<<"):
        return []
    target = expander.expand_one(redirect.target)._replace(source=f"{operator} {redirect.target.source}")
    if not target.fixed:
        return [finder.unresolved(target, Access.LIST)]
    return [finder.path(target.text, Access.LIST, target.source)]


def standard_input(redirects: tuple[tree.Redirect, ...], expander: Expander) -> Word | None:
    """The text on standard input, which is not fixed if unknown. None stands for a file that is plainly named."""
    inputs = [each for each in redirects if each.operator.startswith("<") and each.descriptor in ("", "0")]
    if not inputs:
        return ANY_WORD
    last = inputs[-1]
    operator, target, body = last.operator, last.target, last.body
    if operator == "<<<":
        return expander.expand_one(target)
    if operator in tree.HEREDOC_OPERATORS:
        text = "".join(part.text for part in body if isinstance(part, tree.Literal))
        return ANY_WORD if tree.has_expansion(body) or has_zsh_flag(text) else fixed_word(unescape_heredoc(text))
    is_plain = all(
        isinstance(part, (tree.Literal, tree.SingleQuoted)) and not is_unportable(part) for part in target.parts
    )
    return None if is_plain and operator != "<&" else ANY_WORD
