"""Plays `balloons` from the pixels: it clicks the middle of whatever is red.

An argument makes it think for that many milliseconds.
"""

import base64
import json
import sys
import time
import zlib

RED = bytes([230, 57, 70])
THINKING_SECONDS = float(sys.argv[1]) / 1000 if len(sys.argv) > 1 else 0


def middle_of_red(png):
    # The referee's PNG has one chunk of pixels, and each row is a zero byte followed by plain RGB.
    stride = 1 + 3 * int.from_bytes(png[16:20], "big")
    rows = zlib.decompress(png[41 : 41 + int.from_bytes(png[33:37], "big")])
    first, last = rows.find(RED), rows.rfind(RED)
    if first < 0:
        return None
    y = (first // stride + last // stride) // 2
    row = rows[y * stride + 1 : (y + 1) * stride]
    return f"{(row.find(RED) + row.rfind(RED)) // 6} {y}" if RED in row else None


print(json.dumps({"ready": True}), flush=True)
for line in sys.stdin:
    observation = json.loads(line)
    target = middle_of_red(base64.b64decode(observation["image_png"]))
    time.sleep(THINKING_SECONDS)
    actions = [f"press {target}", f"release {target}"] if target else []
    print(json.dumps({"nonce": observation["nonce"], "actions": actions}), flush=True)
