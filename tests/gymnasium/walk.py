"""Stands in for the gymnasium engine. Each action is a stride and its own reward, and the walk ends at 10."""

import hashlib
import json
import os
import sys

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "..", "adapters"))
from tickproof_engine import Refusal, serve


def replay(request, screen):
    goal = request["options"].get("kwargs", {}).get("goal", 10)
    position, rewards = 0, []

    def digest():
        return hashlib.sha256(f"{request['seed']} {position}".encode()).hexdigest()

    digests = [digest()]
    for step, each in enumerate(request["inputs"], 1):
        if position >= goal or len(rewards) == request["limitTicks"]:
            break
        stride = json.loads(each["action"])
        if stride not in range(5):
            raise Refusal("bad-input", "That is no stride.", step)
        position += stride
        rewards.append(stride)
        digests.append(digest())
    ending = {"terminated": position >= goal, "truncated": len(rewards) == request["limitTicks"]}
    return {
        "version": "1.0",
        "outcome": "finished" if any(ending.values()) else "unfinished",
        "score": None,
        "ticks": len(rewards),
        "details": {"platform": "here", "threshold": 20, "digests": digests, "rewards": rewards, **ending},
    }


serve("gymnasium", replay)
