"""Records Gymnasium episodes for `tickproof verify` and `tickproof sign`. Copy this one file into your project.

    env = RecordRun(gymnasium.make("CartPole-v1"), "runs/mine", agent="my-agent")

docs/reference/gymnasium.md describes the files that it writes.
"""

import atexit
import contextlib
import hashlib
import itertools
import json
import platform
import random
import sys
import uuid
from collections.abc import Mapping
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces

ARRAYS = (spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete)
#: What `gymnasium.make` itself puts around an environment.
MADE_WRAPPERS = {"PassiveEnvChecker", "OrderEnforcing", "TimeLimit", "HumanRendering", "RenderCollection"}
#: The library that does the arithmetic of each family of Gymnasium's own environments.
SIMULATORS = {"mujoco": "mujoco", "box2d": "Box2D", "phys2d": "jax", "tabular": "jax"}
#: The step limit of a replay where the environment has none.
MOST_STEPS = 2_000_000


def encode(space, action):
    """An action as plain JSON values."""
    if isinstance(space, spaces.Dict):
        return {key: encode(part, action[key]) for key, part in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return [encode(part, each) for part, each in zip(space.spaces, action)]
    if isinstance(space, (spaces.Discrete, *ARRAYS)):
        array = np.asarray(action).reshape(space.shape)
        # Adding 0 turns -0.0, which not every JSON reader keeps, into 0.0.
        return ((array.astype(space.dtype) if space.dtype.kind == "f" else array) + 0).tolist()
    return action if isinstance(space, spaces.Text) else space.to_jsonable([action])


def _decode(space, plain):
    if isinstance(space, spaces.Dict):
        if set(plain) != set(space.spaces):
            raise ValueError
        return {key: _decode(part, plain[key]) for key, part in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        if not isinstance(plain, list) or len(plain) != len(space.spaces):
            raise ValueError
        return tuple(_decode(part, each) for part, each in zip(space.spaces, plain))
    if isinstance(space, (spaces.Discrete, *ARRAYS)):
        given = np.array(plain)
        array = given.astype(space.dtype)
        if given.dtype.kind not in "iuf" or given.shape != space.shape:
            raise ValueError
        if space.dtype.kind != "f" and not np.array_equal(array, given):
            raise ValueError
        return int(array) if isinstance(space, spaces.Discrete) else array
    return plain if isinstance(space, spaces.Text) else space.from_jsonable(plain)[0]


def decode(space, plain):
    """The action that `encode` wrote. Raises ValueError unless it is in the space."""
    try:
        action = _decode(space, plain)
        if space.contains(action):
            return action
    except (ValueError, TypeError, LookupError, OverflowError, AttributeError, AssertionError):
        pass
    raise ValueError(f"{plain!r} is not in the action space, {space}")


def _feed(sha, value):
    if value is None:
        sha.update(b"none\n")
    elif isinstance(value, str):
        sha.update(b"text %d\n" % len(value.encode()) + value.encode())
    elif isinstance(value, Mapping):
        sha.update(b"dict %d\n" % len(value))
        for key in sorted(value, key=str):
            _feed(sha, str(key))
            _feed(sha, value[key])
    elif isinstance(value, (tuple, list)):
        sha.update(b"list %d\n" % len(value))
        for each in value:
            _feed(sha, each)
    else:
        array = np.asarray(value)
        if array.dtype.hasobject:
            _feed(sha, array.tolist() if array.ndim else vars(array.item()))
        else:
            sha.update(" ".join(map(str, ["array", array.dtype.str, *array.shape])).encode() + b"\n")
            sha.update(array.tobytes())


def digest_of(value):
    """The SHA-256 of an action or an observation of any space."""
    sha = hashlib.sha256()
    _feed(sha, value)
    return sha.hexdigest()


def play(env, action):
    """Takes one step. Gives what `env.step` gave, and the step's digest."""
    taken = digest_of(action)  # First, since an environment may change its action in place.
    outcome = env.step(action)
    return outcome, digest_of([taken, outcome[0]])


def version_of(env):
    """Gymnasium's version, and that of the package which the environment comes from, where it has one."""
    package = type(env.unwrapped).__module__.partition(".")[0]
    own = package != "gymnasium" and getattr(sys.modules.get(package), "__version__", None)
    return gymnasium.__version__ + (f"+{package}-{own}" if own else "")


def platform_name(env):
    """What else the environment's floating-point results can depend on."""
    name = f"{sys.platform} {platform.machine()} numpy-{'.'.join(np.__version__.split('.')[:2])}"
    library = SIMULATORS.get(type(env.unwrapped).__module__.removeprefix("gymnasium.envs.").partition(".")[0])
    return f"{name} {library}-{getattr(sys.modules[library], '__version__', '')}" if library in sys.modules else name


def _own_wrappers(env):
    if not isinstance(env, gymnasium.Wrapper):
        return []
    name = type(env).__name__
    return ([] if name in MADE_WRAPPERS else [name]) + _own_wrappers(env.env)


def _step_limits(env):
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, gymnasium.wrappers.TimeLimit):
            yield int(env._max_episode_steps)
        env = env.env


def _as_in_a_rubric(kwargs):
    """A rubric's numbers are doubles, and the whole ones come back as integers."""

    def number(text):
        return int(float(text)) if float(text).is_integer() else float(text)

    return json.loads(json.dumps(kwargs, default=repr), parse_int=number, parse_float=number, parse_constant=str)


@contextlib.contextmanager
def _global_generators_kept():
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _opening(name, kwargs, agent_seed=0):
    """The digests and rewards of a few random steps. An agent may use the global generators, so this one does."""
    with _global_generators_kept(), gymnasium.make(name, disable_env_checker=True, **kwargs) as env:

        def think():
            random.seed(agent_seed)
            np.random.seed(agent_seed)

        think()
        seen = [digest_of(env.reset(seed=0)[0])]
        env.action_space.seed(0)
        # Some environments raise on a move that is not legal now, which only ends the trial.
        with contextlib.suppress(Exception):
            for _ in range(20):
                think()
                (_, reward, terminated, truncated, _), digest = play(env, env.action_space.sample())
                seen += [digest, float(reward)]
                if terminated or truncated:
                    break
        return seen


def _check_repeats(name, kwargs):
    if _opening(name, kwargs) != _opening(name, kwargs, agent_seed=1):
        raise ValueError(
            f"{name} plays differently on the same seed and actions, so no episode of it could be verified. "
            "It must draw from self.np_random alone, and keep no state in its class or module"
        )


def _changed_kwargs(env):
    """How the environment differs from the registered one. Raises ValueError where a replay could not make it."""
    made = env.unwrapped.spec
    if made is None or made.id not in gymnasium.envs.registry:
        raise ValueError("RecordRun needs a registered environment, from gymnasium.make")
    registered = gymnasium.envs.registry[made.id]
    if _own_wrappers(env):
        # An entry point may wrap its own environment, and then a replay gets those wrappers too.
        with gymnasium.make(made.id, **made.kwargs) as again:
            if _own_wrappers(env) != _own_wrappers(again):
                raise ValueError(f"Put RecordRun straight around gymnasium.make, and {_own_wrappers(env)[0]} outside it")
    defaults = {**registered.kwargs, "render_mode": made.kwargs.get("render_mode")}
    changed = {key: each for key, each in made.kwargs.items() if key not in defaults or repr(each) != repr(defaults[key])}
    replayed = _as_in_a_rubric(changed)
    if replayed != changed:
        raise ValueError("A rubric holds keyword arguments as JSON. For these, register an id of your own")
    if json.dumps(replayed) != json.dumps(changed) and _opening(made.id, replayed) != _opening(made.id, changed):
        raise ValueError(f"A replay would get {replayed}, which plays differently. Use float() on them in {made.id}")
    return changed


def _write_json(path, value):
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
    partial.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")
    partial.replace(path)


class RecordRun(gymnasium.Wrapper):
    """Writes each episode into `folder`. Several environments, also in several processes, may share one.

    `reset` without a seed takes the next one that the folder does not have, from 0. An episode is written from its
    first step on, and never over another.

    Each `reset` makes the environment anew, as a replay does: some, such as Box2D's, keep state through a seeded reset.
    """

    def __init__(self, env, folder, agent="unnamed"):
        super().__init__(env)
        self._kwargs = _changed_kwargs(env)
        self._made, self._limit = env.unwrapped.spec, min(_step_limits(env), default=None)
        _check_repeats(self._made.id, self._kwargs)
        # The agent may have seeded these, so they outlast each environment.
        self.action_space, self.observation_space = env.action_space, env.observation_space
        self._folder, self._next_seed, self._setup, self._log = Path(folder).absolute(), 0, None, None
        self._episode = None
        self._folder.mkdir(parents=True, exist_ok=True)
        manifest = self._folder / "gymnasium.json"
        if not 0 < len(agent) <= 300:
            raise ValueError("The agent's name must have from 1 to 300 characters")
        if not manifest.exists():
            _write_json(manifest, {"format": "tickproof-gymnasium/1", "id": uuid.uuid4().hex, "agent": agent})
        elif json.loads(manifest.read_text(encoding="utf-8-sig")).get("agent") != agent:
            raise ValueError(f"{folder} holds another agent's run")
        atexit.register(self._finish)

    def reset(self, *, seed=None, options=None):
        if options or not 0 <= int(seed or 0) < 2**64:
            raise ValueError("A recorded episode takes no reset options, and a seed from 0 to 2**64 - 1")
        self._finish()
        seed = self._claim_free_seed() if seed is None else int(seed)
        self._make_anew()
        observation, info = self.env.reset(seed=seed)
        self._next_seed, self._steps, self._return = seed + 1, 0, 0.0
        self._setup = {
            "env": self.env.spec.id,
            "seed": str(seed),
            "kwargs": self._kwargs,
            "maxEpisodeSteps": self._limit,
            "version": version_of(self.env),
            "platform": platform_name(self.env),
            "digest": digest_of(observation),
        }
        return observation, info

    def step(self, action):
        if self._setup is None:
            raise gymnasium.error.ResetNeeded("Call reset before the first step, and after an episode has ended")
        # The environment gets the action as the file has it, so that a replay gets the very same bits.
        plain = json.loads(json.dumps(encode(self.action_space, action), allow_nan=False))
        action = decode(self.action_space, plain)
        if self._log is None:
            self._begin()
        outcome, digest = play(self.env, action)
        reward, terminated, truncated = float(outcome[1]), bool(outcome[2]), bool(outcome[3])
        line = {"step": self._steps + 1, "action": plain, "reward": reward}
        line.update(terminated=terminated, truncated=truncated, digest=digest)
        self._log.write(json.dumps(line, allow_nan=False) + "\n")
        self._steps, self._return = self._steps + 1, self._return + reward
        if terminated or truncated:
            self._finish()
        return outcome

    def close(self):
        self._finish()
        atexit.unregister(self._finish)
        super().close()

    def _make_anew(self):
        shown = {} if self.env.render_mode is None else {"render_mode": self.env.render_mode}
        kwargs = {**self._made.kwargs, **shown, "max_episode_steps": self._limit or MOST_STEPS}
        self.env.close()
        self.env = gymnasium.make(self._made.id, disable_env_checker=True, **kwargs)

    def _claim(self, seed):
        """Makes the episode's folder, which only one recorder can."""
        episode = self._folder / f"{self.env.spec.id.replace('/', '_')}-{seed}"
        try:
            episode.mkdir()
        except FileExistsError:
            raise FileExistsError(f"{episode} is recorded already. Use another seed or folder") from None
        self._episode = episode

    def _claim_free_seed(self):
        for seed in itertools.count(self._next_seed):
            with contextlib.suppress(FileExistsError):
                self._claim(seed % 2**64)
                return seed % 2**64

    def _begin(self):
        if self._episode is None:
            self._claim(self._setup["seed"])
        _write_json(self._episode / "setup.json", self._setup)
        self._log = open(self._episode / "steps.jsonl", "w", encoding="utf-8", newline="\n")

    def _finish(self):
        if self._log is not None:
            self._log.close()
            _write_json(self._episode / "result.json", {"steps": self._steps, "return": self._return})
        elif self._episode is not None:
            self._episode.rmdir()
        self._setup = self._log = self._episode = None
