"""Replays any registered Gymnasium environment from a seed and actions."""

import contextlib
import json
import math
import os

from tickproof_engine import Refusal, require, serve

INSTALL = "Install it with `pip install gymnasium ale-py`, and name that Python with --python PATH."
#: Packages that register environments when they are imported. Only the operator names them.
MODULES = "TICKPROOF_GYMNASIUM_MODULES"


def register(gymnasium, name):
    for module in os.environ.get(MODULES, "").replace(",", " ").split():
        require(module, f"{MODULES} names it. Install it, or put its folder on PYTHONPATH by its absolute path.")
    if name.startswith("tickproof/"):
        import tickproof_arcade  # noqa: F401
    if name.startswith("ALE/") or name not in gymnasium.envs.registry:
        # Atari's older ids, such as PongNoFrameskip-v4, have no namespace.
        with contextlib.nullcontext() if name.startswith("ALE/") else contextlib.suppress(Refusal):
            ale = require("ale_py", INSTALL)
            ale.ALEInterface.setLoggerMode(ale.LoggerMode.Error)
    # The id must be in the registry as it stands: given module:Name, `make` would import the module.
    if ":" in name or name not in gymnasium.envs.registry:
        advice = f"Install the package that registers it, and name its module in the variable {MODULES}."
        raise Refusal("engine-missing", f"Gymnasium has no environment {name}. {advice}")


def make(gymnasium, request, watched):
    def made(**more):
        kwargs = {**request["options"].get("kwargs", {}), "max_episode_steps": request["limitTicks"], **more}
        return gymnasium.make(request["game"], disable_env_checker=True, **kwargs)

    env = made()
    if watched and "rgb_array" in env.metadata.get("render_modes", ()):
        env.close()
        return made(render_mode="rgb_array")
    return env


def play_through(env, request, screen):
    import tickproof_gymnasium as recorder

    def show(tick):
        if env.render_mode == "rgb_array" and screen.wants(tick):
            picture = env.render()
            screen.show(tick, picture.shape[1], picture.shape[0], picture[:, :, :3].astype("uint8").tobytes())

    observation, _ = env.reset(seed=int(request["seed"] or 0))
    digests, rewards, terminated, truncated = [recorder.digest_of(observation)], [], False, False
    show(0)
    for step, each in enumerate(request["inputs"][: request["ticks"]], 1):
        try:
            action = recorder.decode(env.action_space, json.loads(each["action"]))
        except ValueError:
            raise Refusal("bad-input", f"The action of step {step} is not in the action space.", step) from None
        (_, reward, terminated, truncated, _), digest = recorder.play(env, action)
        digests.append(digest)
        rewards.append(float(reward) if math.isfinite(reward) else None)
        show(step)
        if terminated or truncated:
            break

    threshold = env.spec.reward_threshold
    return {
        "version": recorder.version_of(env),
        "outcome": "finished" if terminated or truncated else "unfinished",
        "score": None,
        "ticks": len(rewards),
        "details": {
            "platform": recorder.platform_name(env),
            "threshold": None if threshold is None or not math.isfinite(threshold) else float(threshold),
            "digests": digests,
            "rewards": rewards,
            "terminated": bool(terminated),
            "truncated": bool(truncated),
        },
    }


def replay(request, screen):
    gymnasium = require("gymnasium", INSTALL)
    register(gymnasium, request["game"])
    try:
        with make(gymnasium, request, screen.watched) as env:
            return play_through(env, request, screen)
    except gymnasium.error.DependencyNotInstalled:
        advice = "Install Gymnasium's extra for it, such as `pip install 'gymnasium[classic-control,box2d]'`."
        raise Refusal("engine-missing", f"{request['game']} needs a package that is not installed. {advice}") from None


if __name__ == "__main__":
    for variable, quiet in (("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy"), ("PYGAME_HIDE_SUPPORT_PROMPT", "1")):
        os.environ.setdefault(variable, quiet)
    serve("gymnasium", replay)
