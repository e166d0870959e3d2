"""Records random play as a user would, into a folder for each case, and prints each episode's return."""

import json
import random
import sys
from types import SimpleNamespace

import ale_py  # noqa: F401
import every_space  # noqa: F401
import gymnasium
from gymnasium.wrappers import ClipAction, TransformReward
from tickproof_gymnasium import RecordRun, platform_name

returns = {}


def record(folder, name, episodes=2, **kwargs):
    with RecordRun(gymnasium.make(name, **kwargs), f"{sys.argv[1]}/{folder}", agent="random") as env:
        env.action_space.seed(1)
        for episode in range(episodes):
            env.reset(seed=5 if episode == 0 else None)
            total, over = 0, False
            while not over:
                _, reward, terminated, truncated, _ = env.step(env.action_space.sample())
                total, over = total + float(reward), terminated or truncated
            returns.setdefault(folder, []).append(total)
        env.reset()


def refusal(work):
    try:
        work()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def outside_the_space():
    env = RecordRun(gymnasium.make("CartPole-v1"), f"{sys.argv[1]}/refused")
    env.reset()
    env.step(2)


class Still(gymnasium.Env):
    """Its observation takes the type of its keyword argument."""

    action_space, observation_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Box(0, 9, ())

    def __init__(self, place):
        self.place = place

    def reset(self, *, seed=None, options=None):
        return self.place, {}

    def step(self, action):
        return self.place, 0, True, False, {}


class Shared(Still):
    """Every instance adds to the same wear."""

    def step(self, action):
        Shared.wear = getattr(Shared, "wear", 0) + 1
        return Shared.wear, 0, True, False, {}


class Global(Still):
    """It seeds the generator that an agent may draw from too."""

    def reset(self, *, seed=None, options=None):
        random.seed(seed)
        return 0, {}

    def step(self, action):
        return random.random(), 0, True, False, {}


for kind in (Still, Shared, Global):
    gymnasium.register(f"{kind.__name__}-v0", kind, disable_env_checker=True)

for name in ("CartPole-v1", "FrozenLake-v1", "ALE/Tetris-v5", "Pendulum-v1", "Blackjack-v1", "Echo-v0"):
    record(name, name)
record("dry", "FrozenLake-v1", is_slippery=False, render_mode="ansi")
record("kwargs", "FrozenLake-v1", map_name="8x8")
record("kwargs", "ALE/Tetris-v5", 1, obs_type="ram", repeat_action_probability=0.0, max_episode_steps=20)

# Each of these resets itself, with no seed, as soon as its episode ends.
vector = gymnasium.vector.SyncVectorEnv([lambda: RecordRun(gymnasium.make("CartPole-v1"), f"{sys.argv[1]}/vector")] * 3)
vector.reset(seed=0)
for _ in range(30):
    vector.step([0, 0, 0])
vector.close()

# Wrappers go outside. This agent gives doubles, a negative zero and too much, and leaves without closing.
wrapped = ClipAction(RecordRun(gymnasium.make("Pendulum-v1"), f"{sys.argv[1]}/left"))
wrapped.reset(seed=2**64 - 1)
for torque in (0.1, -0.0, 7.0):
    wrapped.step([torque])

refusals = [
    refusal(lambda: RecordRun(TransformReward(gymnasium.make("CartPole-v1"), abs), f"{sys.argv[1]}/refused")),
    refusal(lambda: record("CartPole-v1", "CartPole-v1")),
    refusal(outside_the_space),
    refusal(lambda: record("refused", "MountainCar-v0", goal_velocity=float("inf"))),
    refusal(lambda: record("refused", "Still-v0", place=1.0)),
    refusal(lambda: record("refused", "Shared-v0", place=1)),
    refusal(lambda: record("refused", "Global-v0", place=1)),
]

sys.modules["mujoco"] = SimpleNamespace(__version__="3.1.0")
ant = type("Ant", (gymnasium.Env,), {"__module__": "gymnasium.envs.mujoco.ant_v5"})()
platforms = [platform_name(env) for env in (ant, wrapped)]
print(json.dumps({"returns": returns, "refusals": refusals, "platforms": platforms}))
