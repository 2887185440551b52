"""The quick dataclasses compare, hash and print as the standard ones do."""

import pickle
from dataclasses import field, replace

from kdeps_test.frozen import frozen, frozen_unique


@frozen
class Login:
    user: str
    password: str = field(default="", repr=False)
    line: int = field(default=1, compare=False)


@frozen
class AdminLogin(Login):
    pass


@frozen_unique
class Ticket:
    tags: list


def test_equal_fields_make_equal_values_of_one_class():
    login = Login("kim", "hunter2")
    assert {login, replace(login, line=9), pickle.loads(pickle.dumps(login))} == {login}
    assert login != Login("kim", "other")
    assert login != AdminLogin("kim", "hunter2")
    assert login != ("kim", "hunter2", 1)


def test_a_unique_value_equals_only_itself_and_can_be_a_key():
    ticket = Ticket(["new"])
    assert len({ticket, ticket, Ticket(["new"])}) == 2


def test_a_hidden_field_is_not_printed():
    assert repr(Login("kim", "hunter2")) == "Login(user='kim', line=1)"
