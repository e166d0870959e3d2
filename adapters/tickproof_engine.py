"""Serves tickproof's engine protocol from Python. docs/reference/engine-protocol.md describes both.

    def replay(request, screen):
        ...
        return {"version": "1", "outcome": "won", "score": 1, "ticks": 300}

    serve("mine", replay)
"""

import hashlib
import importlib
import json
import os
import sys

PROTOCOL = "tickproof-engine/1"


class Refusal(Exception):
    """Ends a replay with one of the protocol's error codes. The message goes on the sheet, so it holds no path."""

    def __init__(self, code, message, tick=None):
        super().__init__(message)
        self.reply = {"type": "error", "code": code, "message": message[:2000]}
        if tick is not None:
            self.reply["tick"] = tick


def require(module, advice):
    """Imports a module, or refuses with `advice` on how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not (module + ".").startswith(f"{error.name}."):
            raise
        raise Refusal("engine-missing", f"Python has no {error.name} module. {advice}") from None


class Screen:
    """Takes the frames of one replay, and hashes or sends those that were asked for."""

    def __init__(self, request, send):
        self._send = send
        frames = request["frames"]
        self._ticks = range(frames["from"], frames["to"] + 1, frames["every"]) if frames else range(0)
        self.digests = [] if request["digests"] else None
        #: False where the whole replay need draw nothing.
        self.watched = self.digests is not None or len(self._ticks) > 0

    def wants(self, tick):
        """Whether the frame after `tick` updates has to be drawn and shown."""
        return self.digests is not None or tick in self._ticks

    def show(self, tick, width, height, rgb):
        """Takes the frame after `tick` updates, as bytes of RGB, top row first."""
        if len(rgb) != width * height * 3:
            raise RuntimeError(f"{len(rgb)} bytes are not an RGB frame of {width} by {height} pixels")
        if self.digests is not None:
            digest = hashlib.sha256(b"rgb %d %d\n" % (width, height))
            digest.update(rgb)
            self.digests.append(digest.hexdigest())
        if tick in self._ticks:
            self._send({"type": "frame", "tick": tick, "width": width, "height": height}, rgb)


def _take_streams():
    """Keeps standard input and output for the protocol, out of the reach of a game and of its native code."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _failure(name, error):
    import traceback

    # The text of an exception may quote the evidence, which must not drive the terminal.
    sys.stderr.write("".join(c if c.isprintable() or c == "\n" else "?" for c in traceback.format_exc()))
    message = f"The {name} engine failed with {type(error).__name__}. Its standard error has the traceback."
    return Refusal("engine-failed", message).reply


def serve(name, replay):
    """Answers each request with `replay(request, screen)`, until standard input closes.

    Import the game inside `replay`, so that what it prints while it loads stays off the protocol's stream.
    """
    requests, replies = _take_streams()

    def send(reply, rgb=b""):
        replies.write(json.dumps(reply, allow_nan=False, separators=(",", ":")).encode() + b"\n")
        replies.write(rgb)
        replies.flush()

    send({"type": "hello", "protocol": PROTOCOL, "digests": ["rgb"]})
    for line in requests:
        try:
            request = json.loads(line)
            screen = Screen(request, send)
            result = replay(request, screen)
            send({"type": "result", **result, **({"digests": screen.digests} if screen.digests else {})})
        except Refusal as refusal:
            send(refusal.reply)
        except Exception as error:
            send(_failure(name, error))
