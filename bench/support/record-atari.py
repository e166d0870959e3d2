"""Records random play of Atari's Tetris: record-atari.py FOLDER EPISODES."""

import sys

import ale_py  # noqa: F401
import gymnasium
from tickproof_gymnasium import RecordRun

with RecordRun(gymnasium.make("ALE/Tetris-v5"), sys.argv[1], agent="random") as env:
    for seed in range(int(sys.argv[2])):
        env.reset(seed=seed)
        while not any(env.step(env.action_space.sample())[2:4]):
            pass
