"""Replays episodes through the Minigames Benchmark's own module."""

import functools
import importlib.metadata

from tickproof_engine import Refusal, require, serve

INSTALL = (
    "Install it with `pip install .` in a checkout of the Minigames Benchmark (it needs Python 3.12 and Rust), "
    "and name that Python with --python PATH."
)


@functools.lru_cache(maxsize=None)
def version():
    try:
        return importlib.metadata.version("minigames")
    except importlib.metadata.PackageNotFoundError:
        return "unknown"


def replay(request, screen):
    minigames = require("minigames", INSTALL)
    try:
        episode = minigames.Episode(request["game"], int(request["seed"] or 0))
    except ValueError:
        raise Refusal("engine-missing", f"The minigames module has no game named {request['game']}.") from None

    end, due = request["ticks"], {}
    for each in request["inputs"]:
        due.setdefault(each["tick"], []).append(each["action"])

    # `act` draws nothing, so the replay leaps from one input, or one wanted frame, to the next.
    shown = filter(screen.wants, range(end + 1)) if screen.watched else ()
    stops = sorted({0, end, *shown, *(tick for tick in due if tick < end)})
    for tick, following in zip(stops, [*stops[1:], None]):
        if screen.wants(episode.tick):
            screen.show(episode.tick, *minigames.size(), episode.pixels())
        if following is None or episode.outcome != "playing":
            break
        try:
            episode.act(*due.get(tick, ()), ticks=following - tick)
        except ValueError:
            raise Refusal("bad-input", f"The game refuses an input at tick {tick}.", tick) from None

    outcome = "unfinished" if episode.outcome == "playing" else episode.outcome
    return {"version": version(), "outcome": outcome, "score": int(outcome == "won"), "ticks": episode.tick}


if __name__ == "__main__":
    serve("minigames", replay)
