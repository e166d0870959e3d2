"""Replays GeneralGameBench's games through the user's own `generalgamebench` module."""

import hashlib
import io
import re
import sys
from contextlib import closing

from tickproof_engine import Refusal, require, serve

INSTALL = (
    "Install it from https://github.com/DanielTea/generalgamebench, with what this game needs, "
    "and name that Python with --python PATH."
)
# A Doom ledger does not say which ViZDoom drew it. This is the one that the benchmark asks for.
VIZDOOM = "1.3.1"
#: How the benchmark says that a game's runtime, image or assets are absent. These words hold no local path.
NO_RUNTIME = re.compile(r"(Install|Build the|Docker is required|Game image does not match) [\w -]{1,100}(?=[;.]|$)")


def start(name, seed, horizon):
    games = require("generalgamebench.games", INSTALL)
    try:
        return games.make_game(name, seed, horizon)
    except ModuleNotFoundError as error:
        raise Refusal("engine-missing", f"{name} needs Python's {error.name} module. Install it.") from None
    except (RuntimeError, ValueError) as error:
        if said := NO_RUNTIME.match(str(error)):
            advice = "See environments/README.md in its checkout. GGBENCH_ENV_ROOT names the folder of its runtimes."
            raise Refusal("engine-missing", f"The benchmark cannot start {name}: {said[0]}. {advice}") from None
        if not str(error).startswith("Unknown game"):
            raise
        raise Refusal("engine-version", f"The installed generalgamebench has no game named {name}. Update it.") from None


def check_vizdoom(name):
    if name.startswith("doom-") and getattr(sys.modules.get("vizdoom"), "__version__", VIZDOOM) != VIZDOOM:
        raise Refusal("engine-version", f"{name} needs another version of ViZDoom. Install vizdoom=={VIZDOOM}.")


def show(screen, tick, png):
    pillow = require("PIL.Image", "Install Pillow, which generalgamebench needs too.")
    picture = pillow.open(io.BytesIO(png)).convert("RGB")
    screen.show(tick, *picture.size, picture.tobytes())


def replay(request, screen):
    name = request["game"]
    inputs = {each["tick"]: each["action"] for each in request["inputs"]}
    # The SHA-256 of each recorded PNG. Where the game draws that very file, it stands in for the frame's digest.
    recorded = dict(enumerate(request["options"].get("files", ()))) if request["frames"] is None else {}
    with closing(start(name, int(request["seed"]), request["limitTicks"])) as game:
        check_vizdoom(name)
        actions = list(game.actions)
        indices = {str(index): index for index in range(len(actions))}
        metadata = dict(getattr(game, "metadata", {}))
        tick = 0
        while tick < request["ticks"] and not game.done:
            # Drawing may move a game's generator on, so every frame is drawn, as it was for the agent.
            png = game.frame()
            if screen.digests is not None and recorded.get(tick) == hashlib.sha256(png).hexdigest():
                screen.digests.append(recorded[tick])
            elif screen.wants(tick):
                show(screen, tick, png)
            action = indices.get(inputs.get(tick, "0"))
            if action is None:
                raise Refusal("bad-input", f"The action at step {tick} is not one that {name} has.", tick)
            game.step(action)
            tick += 1
        result = game.result()
        return {
            "version": str(metadata.get("task_version", "1")),
            "outcome": "finished" if game.done else "unfinished",
            "score": result["score"] if game.done else 0,
            "ticks": tick,
            "details": {"actions": actions, "metadata": metadata, "result": result},
        }


if __name__ == "__main__":
    serve("ggbench", replay)
