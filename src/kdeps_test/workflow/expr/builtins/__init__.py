"""expr-lang's own functions, but for those that take a predicate."""

from kdeps_test.workflow.expr.builtins import collections, conversions, dates, numbers, text

BUILTINS = collections.BUILTINS | conversions.BUILTINS | dates.BUILTINS | numbers.BUILTINS | text.BUILTINS
