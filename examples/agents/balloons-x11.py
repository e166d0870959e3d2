"""Plays `balloons` on an X display, with only scrot and xdotool: it clicks the middle of whatever is red."""

import os
import subprocess
import tempfile

RED = bytes([230, 57, 70])
STRIDE = 3 * int(os.environ["WIDTH"])
WAITS = os.environ["TICKPROOF_PACE"].startswith("ticks")


def middle_of_red():
    with tempfile.NamedTemporaryFile(suffix=".ppm") as shot:
        subprocess.run(["scrot", "--overwrite", shot.name], check=True)
        pixels = shot.read()[-STRIDE * int(os.environ["HEIGHT"]) :]
    first, last = pixels.find(RED), pixels.rfind(RED)
    y = (first // STRIDE + last // STRIDE) // 2
    row = pixels[y * STRIDE : (y + 1) * STRIDE]
    return f"{(row.find(RED) + row.rfind(RED)) // 6} {y}" if first >= 0 and RED in row else None


while True:
    target = middle_of_red()
    click = f"mousemove {target} mousedown 1 mouseup 1" if target else ""
    turns = "key --delay 0 F1 F1 F1" if WAITS else ""
    if click or turns:
        subprocess.run(["xdotool", *click.split(), *turns.split()], check=True)
