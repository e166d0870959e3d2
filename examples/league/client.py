"""Plays one attempt on a league: client.py URL KEY.pem [PACE]

It needs cryptography and websocket-client (Debian: python3-cryptography, python3-websocket).
Put your agent in `choose`. docs/reference/league-protocol.md describes every message.
"""

import base64
import hashlib
import json
import secrets
import sys
import time
import urllib.parse
import urllib.request

import websocket
from cryptography.hazmat.primitives import serialization as formats

URL, KEY_FILE, PACE = sys.argv[1].rstrip("/"), sys.argv[2], (sys.argv[3:] or ["ticks:6"])[0]
HOST = urllib.parse.urlsplit(URL).netloc
with open(KEY_FILE, "rb") as file:
    KEY = formats.load_pem_private_key(file.read(), None)
PUBLIC = KEY.public_key().public_bytes(formats.Encoding.DER, formats.PublicFormat.SubjectPublicKeyInfo)
LEAGUE = json.load(urllib.request.urlopen(f"{URL}/api/league"))["key"]


def choose(briefing, png):
    """The actions for one picture. This agent only clicks the middle of the screen."""
    x, y = briefing["screen"]["width"] // 2, briefing["screen"]["height"] // 2
    return [f"press {x} {y}", f"release {x} {y}"]


def signature(method, path, body=b""):
    facts = [str(int(time.time())), secrets.token_hex(16), "sha256:" + hashlib.sha256(body).hexdigest()]
    signed = KEY.sign("\n".join(["tickproof-request/1", LEAGUE, HOST, method, path, *facts]).encode())
    return " ".join(["Tickproof", base64.b64encode(PUBLIC).decode(), HOST, *facts, base64.b64encode(signed).decode()])


def call(method, path, value=None):
    body = json.dumps(value).encode() if value else b""
    headers = {"Authorization": signature(method, path, body), "Content-Type": "application/json"}
    try:
        return json.load(urllib.request.urlopen(urllib.request.Request(URL + path, body or None, headers, method=method)))
    except urllib.error.HTTPError as refusal:
        sys.exit(refusal.read().decode())


def play(path):
    """Plays over one connection. Gives the episode's result, or None if the connection ended first."""
    socket = websocket.create_connection("ws" + URL[4:] + path, header={"Authorization": signature("GET", path)})
    while data := socket.recv():
        head, png = data.split(b"\n", 1) if isinstance(data, bytes) else (data, None)
        message = json.loads(head)
        if message["type"] == "ready":
            briefing = message["briefing"]
            socket.send(json.dumps({"type": "start"}))
        elif message["type"] == "picture":
            socket.send(json.dumps({"type": "reply", "nonce": message["nonce"], "actions": choose(briefing, png)}))
        elif message["type"] == "over":
            socket.send(json.dumps({"type": "finish"}))
        elif message["type"] == "result":
            return message["result"]
    return None


def play_patiently(path):
    for _ in range(60):
        try:
            if result := play(path):
                return result
        except (OSError, websocket.WebSocketException) as error:
            print(f"Connecting again: {error}", file=sys.stderr)
        time.sleep(1)
    sys.exit("The league cannot be reached. The attempt stays open.")


attempt = call("POST", "/api/attempts", {"token": secrets.token_hex(16), "agent": {"name": "clicker"}, "pace": PACE})
own = f"/api/attempts/{attempt['id']}"
for place, episode in enumerate(attempt["episodes"]):
    print(episode["game"], play_patiently(f"{own}/episodes/{place}")["outcome"])
while call("GET", own)["state"] != "verified":
    time.sleep(0.5)
sheet = json.loads(call("GET", f"{own}/sheet")["sheet"])
print(f"{sheet['score']} of {sheet['outOf']}, {sheet['standing']}")
