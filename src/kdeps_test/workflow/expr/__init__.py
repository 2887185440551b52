"""kdeps' expressions: the expr-lang 1.17 language, `{{ }}` blocks, and the guess between text and expression.

Source goes through `lexer` and `parser` to a `syntax` tree, which `checker` types, `optimizer` rewrites and `compiler`
turns into closures. `program` and `strings` are the ways in; `scope` is what the caller supplies.
"""
