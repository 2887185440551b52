"""Two `secrets.age` files, whose passphrase is `open`.

age sets the cost of a passphrase by timing the machine, which takes seconds and differs from run to run.
These files have a low, fixed cost: scrypt's work factor is 10.
"""

from base64 import b64decode

# KEY: correct-horse-battery
YAML_VAULT = b64decode(
    "YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IHNjcnlwdCBmNmduYVZOcEVjaGJFT2NubGpqMWpBIDEwCmRId3J6U3poSHFZRGpMVzVh"
    "SFlPZ1g2WmVsbUQyT1lSakxobzE3NG14cG8KLS0tIFUrU09TUWxnUlJSOVBiUFFCdHByamhCQlA4UGsrM3RtV0U0QUhtTTE0dEUK"
    "8pgffHHMx4waHTgE+Uef/JUa+qFPDiap/Cnaqc2AEE/vQfn9RnXjXj4pEqJiNpbgzXWr9zkoSv/kvco="
)
# {"TOKEN": "from-the-vault"}
JSON_VAULT = b64decode(
    "YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IHNjcnlwdCBEaG1WTGo0d1NCWlQySEhYd1A5bmFnIDEwCnRrZFg4M3pkYVhrWXI1TWRS"
    "bWxZTlV0cWZQMVp4SzcxQ3pTbXpCSmZPZUkKLS0tIGRocWcydHRwTnY3ZGVpQytvRnJmUzhWRUNLRnNQOHNzaytsQys3VDZEcVUK"
    "BkoFZv0lvzClwnhXjA74nCM80fXC2103LblCIqPPVEe0NJPjNF8L1s0t9WmhTZ5KJ5CCr0LP8lu2T88="
)
