"""A secret is known by its source, its name or its shape, and is then removed in every form. Other data survives."""

import base64
import html
import json
import random
from urllib.parse import quote, quote_plus

import pytest

from kdeps_test.secrets.known import REDACTED, Secrets

VALUE = "madeUp0123x"
GITHUB_TOKEN = "ghp" + "_k3Jd9Qw2Lx8Zt5Vb7Nm1Cr4Hy6Pf0Ga2Se9U"
NPM_TOKEN = "npm" + "_k3Jd9Qw2Lx8Zt5Vb7Nm1Cr4Hy6Pf0Ga2Se9U"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"

# `@@` stands for the secret.
NAMED = r"""
{"access_token":"@@"}
{"a": [{"b": {"clientSecret": "@@"}}]}
{"uploadToken": "@@"}
{"api_keys": ["@@", "@@"]}
{"secret": {"version": 2, "value": "@@"}}
{"name": "DB_PASSWORD", "value": "@@"}
{"headers": {"Authorization": "Bearer @@"}}
{"headers": {"Cookie": "theme=dark; sid=@@"}}
{"body":"{\"password\":\"@@\",\"user\":\"kim\"}"}
"{\"body\":\"{\\\"password\\\":\\\"@@\\\"}\"}"
{"url":"http://shop.test/?a=1\u0026sig=@@\u0026b=2"}
{"log":"user=kim\npwd=@@\n"}
{"xml":"\u003cpassword\u003e@@\u003c/password\u003e"}
{'password': '@@'}
map[password:@@ user:kim]
grant_type=password&client_secret=@@&scope=a
user%5Bpassword%5D=@@&user%5Bname%5D=kim
user[password]=@@
https://shop.test/a?key=@@#top
https://shop.test/#access_token=@@&state=1
Server=db;Password=@@;Database=shop
host=db password=@@ dbname=shop
<login><user>kim</user><password>@@</password></login>
<wsse:Password Type="text">@@</wsse:Password>
<ApiKey><![CDATA[@@]]></ApiKey>
<user name="kim" apiKey="@@"/>
<input type="hidden" name="csrf_token" value="@@">
Set-Cookie: JSESSIONID=@@; Path=/; Domain=shop.test
X-Api-Key: @@
Authorization: Bearer @@
api_key: @@
mysql --user kim --password @@ shop
{"credentials": {"key": "@@"}, "session_id": "@@"}
{"url": "https:\/\/kim:@@@db\/shop"}
{"tokens": {"kind": "bearer", "refresh": "@@"}}
{"secrets": {"region": "eu-west-1a", "database": "@@"}}
{"apiKeys": [{"id": 1}, {"id": 2, "value": "@@"}]}
postgres://kim:@@@db/shop
redis://:@@@cache:6379
"""
ORDINARY = r"""
{"token": "USDC", "fromToken": "WETH", "tokens": ["ETH", "usd-coin"]}
{"token": "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"}
{"token": " hello", "eos_token": "</s>", "max_tokens": 4096, "total_tokens": 123456}
{"token_type": "Bearer", "secret_name": "billing", "password_changed_at": "2024-01-01T00:00:00Z"}
{"key": "PROJ-1234", "sort_key": "a1b2c3d4e5f6a7b8", "nextPageToken": "CAoQAA1234567890abc"}
{"key": "photos/2024/summer.jpg", "monkey": "banana", "author": "Kim2024x"}
{"errors": {"password": ["is too short"]}, "pass": "true", "has_password": "yes"}
{"tokens": [{"symbol": "USDC", "mint": "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v", "value": "1250.5000"}]}
{"secret": {"name": "billing-prod-2024", "createdAt": "2024-01-01T00:00:00Z"}}
{"label": "Password:", "hint": "password=", "next": "a"}
{"password": {"type": "string"}, "secret": null, "api_key": ""}
{"id": "3f2b8c1e-9d4a-4f6b-8a2c-1e5d7f9b3c6a", "sha": "9fceb02d0ae598e95dc970b74767f19372d61af8"}
{"compass": "north-east", "passenger": "Kim Lee", "passport": "X1234567", "design": "abc12345"}
/price?token=ETH&key=colour&page=2
https://api.github.com/repos/kim/shop/hooks/12345678
http://shop.test:8080/users/kim@example.com
Set-Cookie: theme=dark; Path=/
Forgot your password: click here
password: "{{ env('DB_PASSWORD') }}"
token=get('token')
get('token') == 'abc12345'
"""


@pytest.mark.parametrize("template", NAMED.strip().splitlines())
def test_a_named_value_goes_and_is_then_known(template):
    secrets = Secrets()
    assert secrets.remove(template.replace("@@", VALUE)) == template.replace("@@", "***")
    assert secrets.remove(f"/files/{VALUE}/state") == "/files/***/state"


@pytest.mark.parametrize("text", ORDINARY.strip().splitlines())
def test_ordinary_data_survives(text):
    secrets = Secrets()
    assert (secrets.remove(text), len(secrets)) == (text, 0)


@pytest.mark.parametrize(
    "text",
    [
        f'--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n{VALUE}\r\n--b--',
        "payload=" + quote_plus(json.dumps({"password": VALUE})),
        "data " + base64.b64encode(json.dumps({"api_key": VALUE}).encode()).decode(),
        html.escape(json.dumps({"password": VALUE})),
    ],
)
def test_a_name_is_found_inside_an_encoding(text):
    secrets = Secrets()
    secrets.learn(text)
    assert secrets.remove(VALUE) == "***"


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        *[
            (name, VALUE, "***")
            for name in ("STRIPE_KEY", "DB_PASS", "PGPASSWORD", "SECRET_KEY_BASE", "GH_PAT", "API_KEY_STAGING")
        ],
        ("SMTP_PASSWORD", "sunshine", "***"),
        ("SMTP_PASSWORD_STAGING", "sunshine", "***"),
        ("STRIPE_KEY", "our_stripe_123", "***"),
        ("APP_KEY_PROD", "correct horse battery", "***"),
        ("ALERTS", "https://hooks.chat.test/services/T01/B02/XXXX", "https://hooks.chat.test/***"),
        ("ALERTS", "https://chat.test/api/webhooks/123/abc-def", "https://chat.test/api/webhooks/***"),
        ("DB_CREDS", "kim/sunshine", "***"),
        ("BASIC_AUTH", "kim:sunshine", "***"),
        ("SHOP", "q8Zr2LmW9xTb4KpV", "***"),
        ("DATABASE_URL", f"postgres://kim:{VALUE}@db/shop", "postgres://kim:***@db/shop"),
        ("DSN", f"kim:a/{VALUE}@tcp(db:3306)/shop", "kim:***@tcp(db:3306)/shop"),
        ("SLACK_WEBHOOK_URL", "https://chat.test/services/T01/B02/abcdef", "https://chat.test/***"),
        ("RPC", "https://node.test/v2/q8Zr2LmW9xTb4KpVq8Zr2L", "https://node.test/v2/***"),
        *[
            (name, value, value)
            for name, value in [
                ("PWD", "/home/kim/Shop"),
                ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/shop.json"),
                ("TOKEN_URL", "https://shop.test/oauth/token"),
                ("MAX_TOKENS", "4096"),
                ("QUOTE_TOKEN", "USDC"),
                ("JIRA_KEY", "PROJ"),
                ("SMTP_AUTH", "cram-sha"),
                ("AUTH_PROVIDER", "keycloak"),
                ("TOKENIZERS_PARALLELISM", "false"),
                ("GITHUB_SHA", "9fceb02d0ae598e95dc970b74767f19372d61af8"),
                ("MODEL", "llama3.2:1b"),
                ("REGION", "eu-west-1"),
            ]
        ],
    ],
)
def test_variables(name, value, shown):
    secrets = Secrets()
    secrets.add_variables({name: value})
    assert secrets.remove(f"[{value}]") == f"[{shown}]"


@pytest.mark.parametrize("secret", [GITHUB_TOKEN, NPM_TOKEN, JWT])
@pytest.mark.parametrize("around", ["I used @@, then", "(@@)", r'{"a":"one\n@@\n"}', "<a>@@</a>", "?a=@@&b"])
def test_shapes(secret, around):
    assert Secrets().remove(around.replace("@@", secret)) == around.replace("@@", "***")


def test_a_private_key_a_webhook_and_an_encoded_token():
    key = f"-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\n{KEY_LINE[::-1]}\n-----END PRIVATE KEY-----"
    for text in (key, json.dumps({"pem": key}), key[:100]):
        assert KEY_LINE[:20] not in Secrets().remove(text)
    assert (
        Secrets().remove("https://chat.test/api/webhooks/12/q8Zr2LmW9xTb4KpV") == "https://chat.test/api/webhooks/***"
    )
    assert Secrets().remove(base64.b64encode(GITHUB_TOKEN.encode()).decode()) == "***"


def test_a_known_secret_goes_in_every_encoding():
    secret = 'p@ss "wörd"/1<\'&'
    secrets = Secrets()
    secrets.add(secret)
    data = secret.encode()
    escaped = [json.dumps(secret)[1:-1], html.escape(secret), quote(secret, safe=""), quote_plus(secret)]
    for text in (secret, *escaped, data.hex(), base64.b64encode(data).decode()):
        assert secrets.remove(f"[{text}]") == "[***]"


@pytest.mark.parametrize("password", ["a(b)c,d;e'1", "$ecretword", "a"])
@pytest.mark.parametrize("template", ["/a?password=@@&b=1", '{"password": "@@"}', "<password>@@</password>"])
def test_an_odd_password_goes_whole(template, password):
    assert Secrets().remove(template.replace("@@", password)) == template.replace("@@", "***")


def test_a_password_that_is_a_word():
    secrets = Secrets()
    secrets.add_variables({"POSTGRES_PASSWORD": "postgres", "SHOP_PASSWORD": "sunshine"})
    assert secrets.remove("postgresql, postgres://kim:postgres@db") == "postgresql, postgres://kim:***@db"
    assert secrets.remove('{"sunshine":"sunshines\\nsunshine"}') == '{"sunshine":"sunshines\\n***"}'
    assert secrets.remove_from_name("sunshine is forecast") == "sunshine is forecast"


def test_a_stock_password_that_a_workflow_reads():
    secrets = Secrets()
    secrets.add_stock_passwords({"DB": "postgres://kim:postgres@db", "SMTP_PASS": "test", "DB_USER": "admin"})
    ordinary = "postgresql, postgres://db, kdeps-test, test.csv, admin"
    assert secrets.remove(f"{ordinary}; postgres, test.") == f"{ordinary}; ***, ***."


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\\\\n"])
def test_base64_that_is_wrapped_into_lines(line_break):
    secrets = Secrets()
    secrets.add(VALUE * 12)
    wrapped = base64.encodebytes((VALUE * 12).encode()).decode().replace("\n", line_break)
    assert secrets.remove(f"said {wrapped}end") == f"said ***{line_break}end"


def test_headers_keep_their_form_and_their_values_become_known():
    secrets = Secrets()
    login = base64.b64encode(b"kim:open-sesame").decode()
    secrets.learn_exchange(headers={"Authorization": f"Basic {login}", "Set-Cookie": f"a={VALUE}; Path=/"})
    assert secrets.remove(f"open-sesame {login} {VALUE}") == "*** *** ***"
    assert secrets.remove("Bearer a", REDACTED, "Authorization") == "Bearer _REDACTED_"
    assert secrets.remove("session=a; theme=dark", REDACTED, "Cookie") == "session=_REDACTED_; theme=dark"


def test_data_and_its_text_lose_the_same_values_and_stay_json():
    data = {"echo": f"got {VALUE}", "a": [{"password": 123456, "secret": 'x"y', "apiKeys": [VALUE]}], "token": "USDC"}
    expected = {
        "echo": f"got {REDACTED}",
        "a": [{"password": REDACTED, "secret": REDACTED, "apiKeys": [REDACTED]}],
        "token": "USDC",
    }
    assert Secrets().remove(data, REDACTED) == expected
    assert json.loads(Secrets().remove(json.dumps(data), REDACTED)) == expected
    assert Secrets().remove(expected, REDACTED) == expected


def test_removal_keeps_any_json_valid():
    chance = random.Random(3)
    pieces = [
        "password",
        "token",
        "=",
        ":",
        '"',
        "\\",
        "\n",
        " ",
        "<",
        ">",
        "/",
        VALUE,
        "Bearer ",
        "&",
        "é",
        "'",
        "1234",
    ]

    def text():
        return "".join(chance.choices(pieces, k=chance.randint(1, 6)))

    for _ in range(2000):
        written = json.dumps(
            {"a" + text(): text(), "password": f"a{text()}z", "inner": json.dumps({"secret": f"a{text()}z"})}
        )
        assert isinstance(json.loads(Secrets().remove(written, REDACTED)), dict), written


def test_a_secret_is_found_among_few_or_many():
    secrets = Secrets()
    for number in range(300):
        secrets.add(f"secret-{number:03}")
        assert secrets.remove(f"a secret-{number:03} b secret-000") == "a *** b ***"
