"""Our syntax tree and that of `shfmt --to-json`, each brought into one form in which they can be compared."""

import re
from itertools import groupby


def ours(node):
    if type(node) in (tuple, list):
        return [ours(item) for item in node]
    if not isinstance(node, tuple):
        return node
    fields = {name: ours(value) for name, value in node._asdict().items() if name != "source"}
    return [type(node).__name__, *fields.values()]


class Theirs:
    """Operators are read from the source, because their numbers change between releases of shfmt."""

    def __init__(self, source):
        self.source = source.encode()

    def text_at(self, position, pattern):
        return re.compile(pattern.encode()).match(self.source, position["Offset"])[1].decode()

    def statements(self, node, key="Stmts"):
        return [self.statement(each) for each in node.get(key, [])]

    def statement(self, node):
        redirects = [self.redirect(each) for each in node.get("Redirs", [])]
        flags = [node.get(flag, False) for flag in ("Negated", "Background")]
        return ["Statement", self.typed(node.get("Cmd")), redirects, *flags]

    def typed(self, node):
        return node and getattr(self, node["Type"])(node)

    def redirect(self, node):
        operator = self.text_at(node["OpPos"], r"(<<<|<<-?|<[>&]?|>[>&|]?|&>>?)")
        return ["Redirect", name_of(node, "N"), operator, self.Word(node["Word"]), self.parts(node.get("Hdoc", {}))]

    def parts(self, node):
        parts = []
        for is_text, run in groupby(map(self.typed, node.get("Parts", [])), lambda part: part[0] == "Literal"):
            members = list(run)
            parts += [["Literal", "".join(part[1] for part in members)]] if is_text else members
        return [part for part in parts if part != ["Literal", ""]]

    def words(self, node, key):
        return [self.Word(each) for each in node.get(key, [])]

    def assignment(self, node):
        if "Name" not in node:
            return self.Word(node["Value"])
        operator = "" if node.get("Naked") else "+=" if node.get("Append") else "="
        array = (
            [["Element", *self.element(each)] for each in node["Array"].get("Elems", [])] if "Array" in node else None
        )
        subscript, value = self.element(node)
        return ["Assignment", name_of(node, "Name"), subscript, operator, value, array]

    def element(self, node):
        return self.arithmetic(node.get("Index")), self.Word(node.get("Value"))

    def arithmetic(self, node):
        return node and ["Arithmetic", self.arithmetic_items(node)]

    def arithmetic_items(self, node):
        if node["Type"] == "Word":
            return [self.Word(node)]
        inner = self.arithmetic_items(node["X"])
        if node["Type"] == "ParenArithm":
            return ["(", *inner, ")"]
        operator = self.text_at(node["OpPos"], r"(<<=?|>>=?|\+\+|--|\*\*|&&|\|\||\^\^|[-+*/%&|^<>=!]=?|.)")
        if "Y" in node:
            return [*inner, operator, *self.arithmetic_items(node["Y"])]
        return [*inner, operator] if node.get("Post") else [operator, *inner]

    def conditions(self, node):
        if node["Type"] == "Word":
            return [["Condition", "", [self.Word(node)]]]
        if node["Type"] == "ParenTest":
            return ["(", *self.conditions(node["X"]), ")"]
        operator = self.text_at(node["OpPos"], r"(&&|\|\||=[=~]?|!=?|[<>]|-\w+)")
        if operator == "!":
            return ["!", *self.conditions(node["X"])]
        if operator in ("&&", "||"):
            return [*self.conditions(node["X"]), operator, *self.conditions(node["Y"])]
        return [["Condition", operator, [self.Word(node[side]) for side in "XY" if side in node]]]

    def Word(self, node):
        return node and ["WrittenWord", self.parts(node)]

    def Lit(self, node):
        return ["Literal", node.get("Value", "")]

    def SglQuoted(self, node):
        return ["SingleQuoted", node.get("Value", ""), node.get("Dollar", False)]

    def DblQuoted(self, node):
        return ["DoubleQuoted", self.parts(node), node.get("Dollar", False)]

    def ExtGlob(self, node):
        return ["ExtendedGlob", self.text_at(node["OpPos"], "(.)"), name_of(node, "Pattern")]

    def CmdSubst(self, node):
        opener = "`" if node.get("Backquotes") else "${" if node.get("TempFile") or node.get("ReplyVar") else "$("
        return ["Substitution", opener, self.statements(node)]

    def ProcSubst(self, node):
        return ["Substitution", self.text_at(node["OpPos"], "(..)"), self.statements(node)]

    def ArithmExp(self, node):
        return ["ArithmeticExpansion", self.arithmetic(node["X"])]

    def ParamExp(self, node):
        braced = not node.get("Short")
        prefix = "#" if node.get("Length") else "!" if node.get("Excl") else ""
        operator, operands = "", []
        if braced:
            end = node.get("Index", node["Param"])["End"]
            operator = self.text_at(end, r"\s*\]?(:?[-+=?]|##?|%%?|//?|\^\^?|,,?|[:@*]|)")
            operands = [self.arithmetic(node.get("Slice", {}).get(key)) for key in ("Offset", "Length")]
            operands += [self.Word(node.get("Repl", {}).get(key)) for key in ("Orig", "With")]
            operands.append(self.Word(node.get("Exp", {}).get("Word")))
        subscript = self.arithmetic(node.get("Index"))
        return ["Parameter", name_of(node, "Param"), braced, prefix, subscript, operator, list(filter(None, operands))]

    def CallExpr(self, node):
        return ["Call", [self.assignment(each) for each in node.get("Assigns", [])], self.words(node, "Args")]

    def DeclClause(self, node):
        return ["Declaration", name_of(node, "Variant"), [self.assignment(each) for each in node.get("Args", [])]]

    def BinaryCmd(self, node):
        operator = self.text_at(node["OpPos"], r"(&&|\|\|?)")
        kind = "Pipeline" if operator == "|" else "Chain"
        left, right = self.statement(node["X"]), self.statement(node["Y"])
        continues = left[1] and left[1][0] == kind
        members = [*(left[1][1] if continues else [left]), right]
        return [kind, members] if operator == "|" else [kind, members, [*(left[1][2] if continues else []), operator]]

    def Block(self, node):
        return ["Group", self.statements(node), False]

    def Subshell(self, node):
        return ["Group", self.statements(node), True]

    def IfClause(self, node):
        clauses = []
        while "Cond" in node:
            clauses.append([self.statements(node, "Cond"), self.statements(node, "Then")])
            node = node.get("Else", {})
        return ["If", clauses, self.statements(node, "Then")]

    def WhileClause(self, node):
        keyword = "until" if node.get("Until") else "while"
        return ["Loop", keyword, "", None, self.statements(node, "Cond"), self.statements(node, "Do")]

    def ForClause(self, node):
        loop = node["Loop"]
        if loop["Type"] == "CStyleLoop":
            items = [self.arithmetic(loop[key]) for key in ("Init", "Cond", "Post") if key in loop]
        else:
            items = self.words(loop, "Items") if "InPos" in loop else None
        return [
            "Loop",
            "select" if node.get("Select") else "for",
            name_of(loop, "Name"),
            items,
            [],
            self.statements(node, "Do"),
        ]

    def CaseClause(self, node):
        return ["CaseClause", self.Word(node["Word"]), [self.arm(each) for each in node.get("Items", [])]]

    def arm(self, node):
        terminator = self.text_at(node["OpPos"], "(;;&|;;|;&)") if "OpPos" in node else ";;"
        return ["Arm", self.words(node, "Patterns"), self.statements(node), terminator]

    def FuncDecl(self, node):
        return ["Function", name_of(node, "Name"), self.statement(node["Body"])]

    def TestClause(self, node):
        return ["Conditional", self.conditions(node["X"])]

    def ArithmCmd(self, node):
        return ["Calculation", "((", [self.arithmetic(node["X"])]]

    def LetClause(self, node):
        return ["Calculation", "let", [self.arithmetic(each) for each in node["Exprs"]]]

    def TimeClause(self, node):
        return ["Prefixed", "time", None, self.statement(node["Stmt"]) if "Stmt" in node else None]

    def CoprocClause(self, node):
        return ["Prefixed", "coproc", self.Word(node.get("Name")), self.statement(node["Stmt"])]


def name_of(node, key):
    return node.get(key, {}).get("Value", "")
