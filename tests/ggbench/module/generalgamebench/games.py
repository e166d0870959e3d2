"""Stands in for the benchmark's module: in every game, a total climbs by each action until it reaches 10."""

import os
import random

FAULT = os.environ.get("STAND_IN_FAULT")


class Climb:
    actions = ("wait", "one", "two")

    def __init__(self, name, seed, horizon):
        self.seed, self.horizon, self.total, self.steps = seed, horizon, 0, 0
        if name == "crafter":
            self.metadata = {"task_version": "3", "engine_version": "2.0" if FAULT == "upgraded" else "1.0"}
            if FAULT == "rebuilt":
                self.metadata["container_image"] = "sha256:new"

    @property
    def done(self):
        return self.total >= 10 or self.steps >= self.horizon

    def frame(self):
        assert not self.done, "A finished game has no frame."
        if FAULT.startswith("draws "):
            with open(os.path.join(FAULT.removeprefix("draws "), f"{self.steps}.png"), "rb") as png:
                return png.read()
        noise = random.randbytes(3) if FAULT == "unstable" else bytes(3)
        return bytes([self.seed % 256, self.total, self.steps]) + noise

    def step(self, action):
        self.total += action
        self.steps += 1

    def result(self):
        return {"raw_score": float(self.total), "score": min(1, self.total / 10), "steps": self.steps, "metrics": {}}

    def close(self):
        pass


def make_game(name, seed, horizon):
    if FAULT == "no-vizdoom":
        raise ModuleNotFoundError(name="vizdoom")
    if FAULT == "old":
        raise ValueError(f"Unknown game {name!r}")
    if FAULT.startswith("says "):
        raise (ValueError if "image does" in FAULT else RuntimeError)(FAULT.removeprefix("says "))
    if FAULT == "relocated" and not os.path.isdir(os.environ["GGBENCH_ENV_ROOT"]):
        raise RuntimeError("Install the research runtime; see environments/README.md")
    return Climb(name, seed, horizon)
