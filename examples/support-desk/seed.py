"""Create the shop's database at the given path."""

import sqlite3
import sys
from contextlib import closing

ORDERS = [("A-1001", "kettle", "PX-41"), ("A-1002", "lamp", "PX-42")]

with closing(sqlite3.connect(sys.argv[1])) as database, database:
    database.execute("CREATE TABLE orders (id TEXT PRIMARY KEY, item TEXT, parcel TEXT)")
    database.executemany("INSERT INTO orders VALUES (?, ?, ?)", ORDERS)
