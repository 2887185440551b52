"""Casts and method calls, of which all but the harmless ones in dotnet.toml count as code."""

import tomllib
from pathlib import Path

from kdeps_test.policy.powershell.scope import Scope
from kdeps_test.policy.powershell.syntax import tree


def _lower(names: list[str]) -> frozenset[str]:
    return frozenset(name.lower() for name in names)


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_HARMLESS_TYPES = _lower(_DATA["harmless_types"])
_HARMLESS_METHODS = _lower(_DATA["harmless_methods"])
_CODE_METHODS = _lower(_DATA["code_methods"])
_HARMLESS_STATIC_METHODS = {name.lower(): _lower(methods) for name, methods in _DATA["harmless_static_methods"].items()}
_SCRIPT_BLOCK_TYPES = ("scriptblock", "management.automation.scriptblock")


def is_harmless_type(name: str) -> bool:
    return _type_key(name) in _HARMLESS_TYPES


def is_harmless_method(name: str) -> bool:
    return name.lower() in _HARMLESS_METHODS


def record_cast(cast: tree.Cast, scope: Scope) -> None:
    if _type_key(cast.type_name) in _SCRIPT_BLOCK_TYPES:
        scope.add_inline_code("[scriptblock]", cast.source)


def record_method_call(call: tree.MethodCall, scope: Scope) -> None:
    name = tree.literal_of(call.name)
    if name is None:
        scope.add_inline_code("a method whose name is computed", call.source)
    elif call.static:
        if not _is_harmless_static_call(call.target, name):
            scope.add_inline_code(f"{call.target.source}::{name}()", call.source)
    elif name.lower() in _CODE_METHODS:
        scope.add_inline_code(f".{name}()", call.source)
    elif not (is_harmless_method(name) or _is_loop_over_block(call, name)):
        scope.add_hidden_code("a method that may do anything", call.source)


def _is_harmless_static_call(target: tree.Syntax, method: str) -> bool:
    if not isinstance(target, tree.TypeName):
        return False
    return is_harmless_type(target.name) or method.lower() in _HARMLESS_STATIC_METHODS.get(_type_key(target.name), ())


def _is_loop_over_block(call: tree.MethodCall, name: str) -> bool:
    return name.lower() == "foreach" and [type(argument) for argument in call.arguments] == [tree.ScriptBlock]


def _type_key(name: str) -> str:
    return name.lower().removeprefix("system.")
