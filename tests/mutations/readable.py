"""Says, for each path on standard input, whether Python's own reader takes that file as whole."""

import gzip
import json
import sqlite3
import sys
import zipfile
from contextlib import closing
from xml.etree import ElementTree


def read_database(path):
    with closing(sqlite3.connect(path)) as database:
        database.text_factory = bytes
        return database.execute("PRAGMA quick_check").fetchall() == [(b"ok",)]


def read_json(path):
    with open(path, "rb") as file:
        # A save may end in NUL bytes.
        json.loads(file.read().rstrip(b"\0"))
    return True


READERS = {
    "db": read_database,
    "json": read_json,
    "nbt": lambda path: gzip.open(path).read() is not None,
    "xml": lambda path: ElementTree.parse(path) is not None,
    "zip": lambda path: zipfile.ZipFile(path).testzip() is None,
}

for line in sys.stdin:
    path = line.rstrip("\n")
    try:
        is_whole = READERS.get(path.rsplit(".", 1)[1], lambda _: True)(path)
    except Exception:
        is_whole = False
    print(json.dumps(is_whole), flush=True)
