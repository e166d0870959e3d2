"""Stands in for Pillow, for a module whose frames are two raw pixels."""

from types import SimpleNamespace


def open(file):
    return SimpleNamespace(convert=lambda mode: SimpleNamespace(size=(2, 1), tobytes=file.read))
