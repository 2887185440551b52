"""What we cannot run or reach is an error of the case, which `onError` does not swallow."""

import sys

import pytest
from support.command import free_port, write
from support.probes import judge, upstream

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.actions.sql import pool

ENDLESS = "SELECT count(*) FROM (WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c)"


def connections(**addresses):
    return {f"KDEPS_SQL_CONNECTIONS_{name.upper()}_CONNECTION": address for name, address in addresses.items()}


def query(connection, text="SELECT 1", **fields):
    return {"sql": {"connectionName": connection, "query": text, **fields}}


def assert_errors(cases, table):
    found = [
        (case["status"], words in case["message"] or case["message"])
        for case, (_, words) in zip(cases, table, strict=True)
    ]
    assert found == [("error", True)] * len(table)


def test_what_is_not_built_or_past_a_limit_is_named(tmp_path):
    write(tmp_path, {"a.txt": "a", "b.txt": "b", "letters.txt": "x" * 100_001})
    with (tmp_path / "large.txt").open("w") as large:
        large.truncate(64 * 2**20 + 1)
    with upstream({"/": {"body": "<p>a</p>"}}) as (address, _):
        table = [
            ({"searchLocal": {"path": ".", "index": True}}, "a local search with `index: true`"),
            ({"embedding": {"operation": "vectorize"}}, "embedding operation vectorize"),
            ({"loader": {"source": "a.txt", "type": "pdf"}}, "type: pdf"),
            ({"loader": {"source": "a.txt", "chunkSize": 5, "chunkSplitter": "token"}}, "chunkSplitter: token"),
            ({"file": {"operation": "move", "source": "a.txt", "path": "b.txt"}}, "a move"),
            ({"scraper": {"url": f"http://{address}/", "selector": "p:contains(a)"}}, ":contains"),
            (query("oracle"), "sql on Oracle"),
            (query("zoned"), "option _loc=auto"),
            ({"file": {"operation": "read", "path": "large.txt"}}, "limit of 64 MiB"),
            (query("main", "SELECT zeroblob(900000000)"), "limit of 64 MiB for a result"),
            (query("main", "SELECT zeroblob(40000000) FROM (VALUES (1), (2))"), "limit of 64 MiB for a result"),
            ({"exec": {"command": "yes"}}, "limit of 64 MiB"),
            ({"loader": {"source": "letters.txt", "chunkSize": 1}}, "limit of 100000 documents"),
        ]
        env = connections(main="sqlite://shop.db", oracle="oracle://shop", zoned="sqlite://shop.db?_loc=auto")
        assert_errors(judge(tmp_path, [action for action, _ in table], **env), table)


def test_what_cannot_be_reached_is_an_error(tmp_path):
    closed = f"127.0.0.1:{free_port()}"
    refused = f"dial tcp {closed}: connect: connection refused"
    table = [
        ({"httpClient": {"method": "GET", "url": f"http://{closed}/"}}, refused),
        ({"scraper": {"url": f"http://{closed}/"}}, refused),
        (query("postgres"), f'the database "postgres": {refused}'),
        (query("mysql"), f'the database "mysql": {refused}'),
        (query("sqlite"), "unable to open database file"),
        (query("url"), f"default addr for network '{closed}' unknown"),
    ]
    env = connections(
        postgres=f"postgres://shop@{closed}/shop",
        mysql=f"mysql_shop@tcp({closed})/shop",
        sqlite="sqlite://absent/shop.db",
        url=f"mysql://shop@{closed}/shop",
    )
    cases = judge(tmp_path, [action for action, _ in table], **env)
    assert_errors(cases, table)
    assert "USER:PASSWORD@tcp(HOST:PORT)/DATABASE" in cases[-1]["help"]

    write(tmp_path, {"kdeps-test.yaml": "version: 1\nworkflows: {.: {allow-unreachable: true}}"})
    assert {case["status"] for case in judge(tmp_path, [action for action, _ in table], **env)} == {"passed"}


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "kdeps_test.workflow.actions.sql.postgres", raising=False)
    with pytest.raises(CannotRun) as caught, pool.session("postgres://", runtime=None, portable=True):
        pass
    assert "kdeps-test[postgres]" in caught.value.help


def assert_interrupted_and_undone(root, address, endless):
    change = {"query": "INSERT INTO interrupted VALUES (1)"}
    actions = [
        query("main", "CREATE TABLE interrupted (n INTEGER PRIMARY KEY)"),
        {"sql": {"connectionName": "main", "transaction": True, "queries": [change, {"query": endless}]}},
        query("main", change["query"]) | {"onError": {"action": "fail"}},
    ]
    created, stopped, later = judge(root, actions, timeout="3s", **connections(main=address))
    assert (created["status"], stopped["message"], later["status"]) == ("passed", "timed out after 3s", "passed")


def test_the_case_timeout_interrupts_sqlite(tmp_path):
    assert_interrupted_and_undone(tmp_path, "sqlite://shop.db", ENDLESS)


@pytest.mark.real_parts
def test_the_case_timeout_interrupts_postgres(tmp_path, postgres):
    assert_interrupted_and_undone(tmp_path, f"{postgres}?sslmode=disable", "SELECT pg_sleep(600)")


@pytest.mark.real_parts
def test_the_case_timeout_interrupts_mysql(tmp_path, mariadb):
    assert_interrupted_and_undone(tmp_path, mariadb, "SELECT sleep(600)")
