"""Builds Plotly figures as plain data. The theme and the size are added in page.js."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..json_object import Json
from ..memory.arrays import Array

BLUE, ORANGE, GREEN, GREY = "#2b7de9", "#e8890c", "#19a07b", "#8b919a"
PALETTE = (BLUE, ORANGE, GREEN, "#b565d8", "#e0526b", GREY)

Trace = Json
Figure = Json


def figure(title: str, traces: list[Trace], *, x: Json, y: Json, meaning: str) -> Figure:
    """Returns a chart. `meaning` is the sentence shown under its title."""
    return {"title": title, "meaning": meaning, "data": traces, "layout": {"xaxis": x, "yaxis": y}}


def axis(title: str, *, log: bool = False, percent: bool = False, zero: bool = False) -> Json:
    options: Json = {
        "title": {"text": title},
        "hoverformat": ".1%" if percent else ",.4~r",
    }
    if log:
        options |= {"type": "log", "dtick": "D2", "tickformat": ",~r"}
    if percent:
        options["tickformat"] = ".0%"
    if zero:
        options["rangemode"] = "tozero"
    return options


def line(
    name: str, x: ArrayLike, y: ArrayLike, colour: str, dash: str = "solid", **more: object
) -> Trace:
    return _trace(name, x, y, mode="lines", line={"color": colour, "width": 2, "dash": dash}) | more


def dots(
    name: str, x: ArrayLike, y: ArrayLike, colour: str, size: ArrayLike = 8, **more: object
) -> Trace:
    return _trace(name, x, y, mode="markers", marker={"color": colour, "size": listed(size)}) | more


def bars(name: str, x: ArrayLike, y: ArrayLike, colour: str) -> Trace:
    return _trace(name, x, y, type="bar", marker={"color": colour})


def listed(values: ArrayLike) -> Any:
    return np.round(np.asarray(values, float), 4).tolist()


def smoothed(daily: Array, points: int = 60) -> tuple[ArrayLike, ArrayLike]:
    """Splits a daily series into equal stretches, and returns each one's middle day and mean.

    A single day's value is mostly noise.
    """
    stretches = np.array_split(np.arange(len(daily)), min(points, len(daily)))
    return [days.mean() + 1 for days in stretches], [daily[days].mean() for days in stretches]


def _trace(name: str, x: ArrayLike, y: ArrayLike, **more: object) -> Trace:
    return {"name": name, "x": listed(x), "y": listed(y), **more}
