"""A dot plot in SVG: a line for each network, and a mark on it for each engine's speed."""

import math
from html import escape

WIDTH, LEFT, RIGHT, TOP, LINE = 720, 140, 50, 64, 24
LEGEND_STEP = 102.0
COLOURS = ("#d55e00", "#555555", "#0072b2", "#009e73", "#cc79a7", "#e6b800")  # safe if colour-blind


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222222") -> str:
    place = f'x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def mark(x: float, y: float, engine: int) -> str:
    radius = 4 if engine else 6
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius}" fill="{COLOURS[engine]}"/>'


def draw(times: dict[str, dict[str, float]], engines: list[str], reference: str) -> str:
    """The first engine is ours, and stands out."""
    speeds = {
        title: {engine: row[reference] / value for engine, value in row.items()}
        for title, row in times.items()
    }
    halves = math.ceil(2 * max(max(row.values()) for row in speeds.values()))
    unit, bottom = (WIDTH - LEFT - RIGHT) * 2 / halves, TOP + LINE * len(speeds)
    parts = [text(LEFT, 14, f"Speed on one thread, where {reference} is 1. Right is faster.")]
    for index, engine in enumerate(engines):
        x = LEFT + 6 + index * LEGEND_STEP
        parts += [mark(x, 36, index), text(x + 10, 36, engine)]
    for half in range(halves + 1):
        x = LEFT + unit * half / 2
        parts.append(line(x, TOP - LINE / 2, x, bottom - LINE / 2, "#cccccc"))
        parts.append(text(x, bottom, f"{half / 2:g}", "middle"))
    for number, (title, row) in enumerate(speeds.items()):
        y = TOP + LINE * number
        parts += [text(LEFT - 10, y, title, "end"), line(LEFT, y, WIDTH - RIGHT, y, "#eeeeee")]
        parts += [mark(LEFT + unit * row[name], y, engines.index(name)) for name in row]
        parts.append(text(WIDTH - RIGHT + 8, y, f"{row[engines[0]]:.2f}x", colour=COLOURS[0]))
    size = f'width="{WIDTH}" height="{bottom + 16}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
