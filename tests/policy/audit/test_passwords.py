"""Passwords after a short option stay out of the examples from a log."""

import pytest

from kdeps_test.policy.audit.passwords import without_passwords


@pytest.mark.parametrize(
    "masked",
    [
        "mysql -uroot -p*** shop",
        "cd db && /usr/bin/mysqldump -h db -p*** | gzip",
        "docker login -u kim -p *** registry.example",
        "sshpass -p *** ssh -p 22 host",
        "redis-cli -h db -a *** ping",
        "curl -su kim:*** https://api.example",
    ],
)
@pytest.mark.parametrize("password", ["tea4two", "'tea 4; two'"])
def test_a_password_is_masked(masked, password):
    assert without_passwords(masked.replace("***", password)) == masked


@pytest.mark.parametrize("command", ["mysql -p shop", "mysql shop; mkdir -pv a", "docker run -p 80:80 web"])
def test_other_options_stay(command):
    assert without_passwords(command) == command
