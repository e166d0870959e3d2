"""Steps a second of each arcade environment and of Atari's Tetris, in turns, so that a change of load falls on both."""

import json
import resource
import sys
import time

import ale_py
import gymnasium
import tickproof_arcade

SKIP = 4
#: Atari takes one step for this many of a game, since it is measured again beside each.
ATARI_SHARE = 16
ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


def cpu_seconds():
    """Of this process, and of the games' processes that have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(env, steps, after=lambda: None):
    """Seconds a step, for random actions and every reset that they lead to."""
    actions = [env.action_space.sample() for _ in range(500)]
    began, before = time.perf_counter(), cpu_seconds()
    over = True
    for step in range(steps):
        if over:
            env.reset()
        over = any(env.step(actions[step % len(actions)])[2:4])
    after()
    return {"wall": (time.perf_counter() - began) / steps, "cpu": (cpu_seconds() - before) / steps}


steps, sizes, chosen = json.loads(sys.argv[1])
atari = gymnasium.make("ALE/Tetris-v5", frameskip=SKIP)
atari.reset()
for game in chosen or tickproof_arcade.GAMES:
    about = tickproof_arcade.GAMES[game]
    envs = [gymnasium.make(about["id"], width=width, height=height, ticks_per_step=SKIP) for width, height in sizes]
    ours = [timed(env, steps, after=env.close) for env in envs]
    print(json.dumps({"game": game, "ours": ours, "atari": timed(atari, steps // ATARI_SHARE)}), flush=True)
