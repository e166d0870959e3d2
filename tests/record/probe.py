"""Makes each try in the JSON file that it is given, and prints the names of those that worked."""
import json
import os
import socket
import sys
import tempfile


def unix(address):
    socket.socket(socket.AF_UNIX).connect(address)


def scratch():
    with tempfile.TemporaryDirectory() as folder:
        os.makedirs(f"{folder}/a/b")
        os.rename(f"{folder}/a/b", f"{folder}/b")


WAYS = {
    "read": lambda path: open(path).read(),
    "write": lambda path: open(path, "a").close(),
    "see": lambda pid: os.kill(pid, 0),
    "tcp": lambda port: socket.create_connection(("127.0.0.1", port)),
    "pair": socket.socketpair,
    "unix": unix,
    "scratch": scratch,
}


def works(way, *arguments):
    try:
        WAYS[way](*arguments)
        return True
    except OSError:
        return False


print(json.dumps([name for name, how in json.load(open(sys.argv[1])).items() if works(*how)]))
