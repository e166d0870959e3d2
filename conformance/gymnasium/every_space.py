"""Registers an environment whose actions and observations have a part of every kind of space."""

import gymnasium
import numpy as np
from gymnasium import spaces


def every_space():
    return spaces.Dict(
        push=spaces.Box(-1, 1, (2, 2), np.float32),
        scalar=spaces.Box(0, 9, (), np.float64),
        pair=spaces.Tuple((spaces.Discrete(3, start=-1), spaces.MultiBinary(3))),
        dials=spaces.MultiDiscrete([2, 5]),
        word=spaces.Text(5, charset="abcé"),
        many=spaces.Sequence(spaces.Discrete(4)),
        either=spaces.OneOf((spaces.Discrete(2), spaces.Box(0, 1, (1,)))),
        graph=spaces.Graph(spaces.Box(0, 1, (2,)), spaces.Discrete(2)),
    )


class Echo(gymnasium.Env):
    def __init__(self):
        self.action_space, self.observation_space = every_space(), every_space()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        action["push"] *= 0.5
        return action, float(action["push"].sum()) + self.np_random.random(), False, False, {}


gymnasium.register("Echo-v0", Echo, max_episode_steps=8, disable_env_checker=True)
