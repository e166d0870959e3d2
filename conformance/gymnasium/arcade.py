"""Uses the arcade's environments as a user would. Its arguments name a function here, and give it JSON."""

import hashlib
import json
import sys
import warnings

import gymnasium
import numpy as np
import tickproof_arcade
from gymnasium.utils.env_checker import check_env
from tickproof_gymnasium import RecordRun

warnings.simplefilter("error")
IDLE = [0, 0, 0, 0, 0, 0]


def make(game, **kwargs):
    return gymnasium.make(tickproof_arcade.GAMES[game]["id"], **kwargs)


def check():
    for game in tickproof_arcade.GAMES:
        with make(game, render_mode="rgb_array") as env:
            check_env(env.unwrapped)
    return list(tickproof_arcade.GAMES)


def action_for(held, x, y):
    parts = (tickproof_arcade.ACROSS, tickproof_arcade.UPRIGHT, tickproof_arcade.KEYS, tickproof_arcade.BUTTONS)
    return [next((part.index(each) for each in held if each in part), 0) for part in parts] + [x, y]


def follow(folder, game, seed, steps, kwargs):
    """Plays and records what is held at each step. Gives how it ended."""
    with RecordRun(make(game, **kwargs), folder, agent="follower") as env:
        env.reset(seed=int(seed))
        for step in steps:
            picture, reward, terminated, _, info = env.step(action_for(*step))
        return {**info, "reward": reward, "terminated": terminated, "picture": hashlib.sha256(picture).hexdigest()}


def vectors(folder):
    """Records random play in both kinds of vector. Gives the last pictures of each."""
    pictures = {}
    for mode in ("sync", "async"):
        wrap = [lambda env: RecordRun(env, f"{folder}/{mode}", agent="random")]  # noqa: B023
        envs = gymnasium.make_vec("tickproof/Drummer-v1", 3, vectorization_mode=mode, wrappers=wrap)
        envs.reset(seed=[0, 1000, 2000])
        envs.action_space.seed(0)
        for _ in range(40):
            batch = envs.step(envs.action_space.sample())[0]
        envs.close()
        pictures[mode] = {"shape": batch.shape, "digests": [hashlib.sha256(each).hexdigest() for each in batch]}
    return pictures


def refusals():
    def refusal(work):
        try:
            work()
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    found = [refusal(lambda: make("lamps", **kwargs)) for kwargs in ({"width": 641}, {"ticks_per_step": 0.5})]
    with make("lamps", ticks_per_step=10_800).unwrapped as env:
        found.append(refusal(lambda: env.reset(seed=2**64)))
        first, _ = env.reset(seed=1)
        found += [refusal(lambda: env.step(action)) for action in (3, [0, 0, 0, 0, 640, 0], [-1, *IDLE[1:]], [0.5] * 6)]
        env._game._process.kill()
        env._game._process.wait()
        found.append(refusal(lambda: env.step(IDLE)))
        assert np.array_equal(env.reset(seed=1)[0], first)
        env.step(IDLE)
        found.append(refusal(lambda: env.step(IDLE)))
    return found


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.load(sys.stdin))))
