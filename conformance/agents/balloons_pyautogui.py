"""Plays `balloons` with pyautogui alone, and knows nothing of tickproof but the words of its task."""

import os

import pyautogui

RED = bytes([230, 57, 70])
WAITS = "F1" in os.environ["TICKPROOF_TASK"]
pyautogui.PAUSE = 0
pyautogui.FAILSAFE = False

while True:
    picture = pyautogui.screenshot().convert("RGB")
    pixels, stride = picture.tobytes(), 3 * picture.width
    y = (pixels.find(RED) // stride + pixels.rfind(RED) // stride) // 2
    row = pixels[y * stride : (y + 1) * stride]
    if y >= 0 and RED in row:
        pyautogui.click((row.find(RED) + row.rfind(RED)) // 6, y)
    if WAITS:
        pyautogui.press("f1", presses=3)
