"""Stands in for the benchmark's module. In every game, SPACE wins and ESC loses two ticks later. An odd seed swaps them."""

import os


def size():
    return 640, 480


class Episode:
    def __init__(self, game, seed=0):
        if game == "unheard-of":
            raise ValueError(game)
        self.tick, self.outcome = 0, "playing"
        self._endings = dict(zip(("down SPACE", "down ESC"), ("lost", "won") if seed % 2 else ("won", "lost")))
        self._end = (10800, "lost")

    def act(self, *actions, ticks=1):
        for action in actions:
            if action in self._endings:
                self._end = min(self._end, (self.tick + 2, self._endings[action]))
        self.tick += ticks
        if self.tick >= self._end[0]:
            self.tick, self.outcome = self._end
        return self.outcome

    def pixels(self):
        if os.environ.get("MAY_NOT_DRAW"):
            raise RuntimeError("a frame was drawn")
        return bytes([self.tick * 6 % 256]) * (640 * 480 * 3)
