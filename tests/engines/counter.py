"""An engine for the tests. The game's name says how it misbehaves."""

import os
import subprocess
import sys
import time

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "..", "adapters"))
from tickproof_engine import Refusal, require, serve

replays = 0


def replay(request, screen):
    global replays
    replays += 1
    game, options = request["game"], request["options"]
    if game == "chatty":
        print("printed by Python")
        os.write(1, b"printed by native code\n" + sys.stdin.buffer.read())
    if game == "crash":
        os._exit(9)
    if game == "raise":
        raise OSError(f"cannot open {__file__} \x1b[2J")
    if game == "absent":
        require("no_such_game_module", "Install it.")
    if game == "hang":
        helper = subprocess.Popen(["sleep", "600"])
        with open(options["pids"], "a") as pids:
            pids.write(f"{os.getpid()}\n{helper.pid}\n")
        time.sleep(600)
    for each in request["inputs"]:
        if each["action"] != "add":
            raise Refusal("bad-input", "It takes only add.", each["tick"])
    side = options.get("side", 2)
    for tick in range(request["ticks"] + 1):
        if screen.wants(tick):
            screen.show(tick, side, side, bytes([tick % 256]) * side * side * 3)
            if "progress" in options:
                with open(options["progress"], "a") as progress:
                    progress.write(".")
    outcome = "lost" if game == "fickle" and replays > 1 else "won"
    details = {"pid": os.getpid()} if game == "plain" else None
    return {"version": "1", "outcome": outcome, "score": 1, "ticks": request["ticks"], "details": details}


serve("counter", replay)
