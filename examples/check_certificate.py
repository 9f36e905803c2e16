"""Confirms a certificate from the definitions, with the standard library alone.

    gamecat export --certificate '...|...' | python check_certificate.py

A game is its place in GAMES, which holds canonical forms and nothing else.
"""

import fileinput
import json
import sys
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, lru_cache, reduce
from itertools import product
from typing import Any

Square = tuple[int, int]
Contents = frozenset[tuple[Square, str]]
# The rows, the columns, and what stands on each square that matters.
Grid = tuple[int, int, Contents]
# The rows, the columns, and each square that a rule reads with its old and new content.
Rule = tuple[int, int, tuple[tuple[Square, str, str], ...]]
Rules = tuple[Rule, ...]
# What a rule needs and leaves at one place, the squares that it reads, and its two corners.
Place = tuple[Contents, Contents, frozenset[Square], frozenset[Square]]
Form = tuple[frozenset[int], frozenset[int]]

GAMES: list[Form] = []


@cache
def intern(form: Form) -> int:
    GAMES.append(form)
    return len(GAMES) - 1


ZERO = intern((frozenset(), frozenset()))


@cache
def at_most(g: int, h: int) -> bool:
    return not any(at_most(h, gl) for gl in GAMES[g][0]) and not any(
        at_most(hr, g) for hr in GAMES[h][1]
    )


def canonical(lefts: Iterable[int], rights: Iterable[int]) -> int:
    """Drops dominated options and bypasses reversible ones until there are none."""
    left, right = set(lefts), set(rights)

    # Neither step changes the value, so these two stay true to it as the sides change.
    @cache
    def below(h: int) -> bool:
        return not any(map(above, GAMES[h][0])) and not any(at_most(r, h) for r in right)

    @cache
    def above(h: int) -> bool:
        return not any(at_most(h, g) for g in left) and not any(map(below, GAMES[h][1]))

    def bypassed(g: int, side: int) -> frozenset[int]:
        reversing = filter(above if side else below, GAMES[g][1 - side])
        return next((GAMES[reply][side] for reply in reversing), frozenset([g]))

    while True:
        left = {g for g in left if not any(g != h and at_most(g, h) for h in left)}
        right = {g for g in right if not any(g != h and at_most(h, g) for h in right)}
        after = [
            {h for g in games for h in bypassed(g, at)} for at, games in enumerate([left, right])
        ]
        if after == [left, right]:
            return intern((frozenset(left), frozenset(right)))
        left, right = after


@cache
def add(g: int, h: int) -> int:
    sides = zip(GAMES[g], GAMES[h], strict=True)
    return canonical(*([add(x, h) for x in xs] + [add(g, y) for y in ys] for xs, ys in sides))


@cache
def number(g: int) -> Fraction | None:
    sides = [[x for x in map(number, side) if x is not None] for side in GAMES[g]]
    if [len(side) for side in sides] != [len(side) for side in GAMES[g]]:
        return None
    match sides:
        case [[], []]:
            return Fraction(0)
        case [[low], []]:
            return low + 1
        case [[], [high]]:
            return high - 1
        case [[low], [high]] if low < high:
            return (low + high) / 2
    return None


@cache
def birthday(g: int) -> int:
    return max((birthday(option) + 1 for side in GAMES[g] for option in side), default=0)


@cache
def scaffold(g: int, tax: Fraction) -> tuple[Fraction, Fraction]:
    """Where Left and Right get to by moving first, if they must."""
    left, right = GAMES[g]
    return max(stops(h, tax)[1] for h in left) - tax, min(stops(h, tax)[0] for h in right) + tax


def stops(g: int, tax: Fraction) -> tuple[Fraction, Fraction]:
    temperature, mean = mast(g)
    return (mean, mean) if tax >= temperature else scaffold(g, tax)


@cache
def mast(g: int) -> tuple[Fraction, Fraction]:
    """The temperature and the mean: the least tax at which the scaffolds meet, and where."""
    if (value := number(g)) is not None:
        return Fraction(-1, value.denominator), value
    # Each day can at most double a denominator, so the answer lies on this grid.
    step = Fraction(1, 2 ** birthday(g))
    low, high = -1, birthday(g) * step.denominator
    while high - low > 1:
        middle = (low + high) // 2
        left, right = scaffold(g, middle * step)
        low, high = (middle, high) if left > right else (low, middle)
    left, right = scaffold(g, high * step)
    require(left == right, "the scaffolds do not meet")
    return high * step, left


def text(g: int) -> str:
    if (value := number(g)) is not None:
        return str(value)
    return "{" + "|".join(",".join(map(text, sorted(side))) for side in GAMES[g]) + "}"


def grid_of(shape: str) -> Grid:
    rows = shape.strip().split("|")
    squares = {((r, c), mark) for r, row in enumerate(rows) for c, mark in enumerate(row)}
    return len(rows), len(rows[0]), frozenset(squares)


def rule_of(rule: str) -> Rule:
    (rows, columns, before), (_, _, after) = map(grid_of, rule.split("->"))
    return rows, columns, tuple((at, old, dict(after)[at]) for at, old in before if old != "?")


@cache
def places(height: int, width: int, rules: Rules) -> list[Place]:
    """Every rule at every place where it lies on a board of this size."""
    found = []
    for rows, columns, reads in rules:
        for r, c in product(range(height + 1 - rows), range(width + 1 - columns)):
            before = frozenset(((r + at[0], c + at[1]), old) for at, old, _ in reads)
            after = frozenset(((r + at[0], c + at[1]), new) for at, _, new in reads)
            corners = frozenset([(r, c), (r + rows - 1, c + columns - 1)])
            found.append((before, after, frozenset(at for at, _ in before), corners))
    return found


@cache
def read_by(rules: Rules) -> set[str]:
    return {old for _, _, reads in rules for _, old, _ in reads}


def moves(grid: Grid, own: Rules, rules: Rules) -> Iterator[Grid]:
    """The grids after one player's moves, without what no rule reads."""
    for before, after, _, _ in places(grid[0], grid[1], own):
        if before <= grid[2]:
            yield grid[0], grid[1], grid[2] - before | {s for s in after if s[1] in read_by(rules)}


@lru_cache(maxsize=1 << 18)
def parts_of(grid: Grid, rules: Rules) -> frozenset[tuple[Grid, int]]:
    """The parts that no move can ever join, each cut out with room for its moves, and counted."""
    # All that each square could ever hold.
    possible, read = grid[2], read_by(rules)
    while True:
        live = [place for place in places(grid[0], grid[1], rules) if place[0] <= possible]
        more = {square for place in live for square in place[1] if square[1] in read}
        if more <= possible:
            break
        possible |= more
    groups: list[tuple[frozenset[Square], frozenset[Square]]] = []
    for _, _, squares, corners in live:
        apart = []
        for group in groups:
            if squares.isdisjoint(group[0]):
                apart.append(group)
            else:
                squares, corners = squares | group[0], corners | group[1]
        groups = [*apart, (squares, corners)]
    parts: Counter[Grid] = Counter()
    for squares, corners in groups:
        (top, *_, bottom), (side, *_, end) = map(sorted, zip(*corners, strict=True))
        kept = {((r - top, c - side), mark) for (r, c), mark in grid[2] if (r, c) in squares}
        parts[bottom + 1 - top, end + 1 - side, frozenset(kept)] += 1
    return frozenset(parts.items())


def require(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(f"refuted: {fault}")


def check(lines: Iterable[dict[str, Any]]) -> str:
    games: dict[int, int] = {}
    shapes: dict[int, Grid] = {}
    values: dict[int, int] = {}

    name, sides = (
        "Domineering",
        [tuple(map(rule_of, [rule])) for rule in (".|. -> #|#", ".. -> ##")],
    )

    def are_parts(listed: list[list[int]], grids: Iterable[Grid]) -> bool:
        found = {parts_of(grid, sides[0] + sides[1]) for grid in grids}
        return found == {frozenset(Counter(shapes[p] for p in parts).items()) for parts in listed}

    def worth(parts: list[int]) -> int:
        return reduce(add, sorted(values[part] for part in parts), ZERO)

    for line in lines:
        if "rules" in line:
            require(not shapes, "the rules come after a region")
            rules = tomllib.loads(line["rules"])
            name, sides = rules["name"], [tuple(map(rule_of, rules[s])) for s in ("left", "right")]
            if line["impartial"]:
                name, sides = f"impartial {name}", [sides[0] + sides[1]] * 2
        elif "game" in line:
            games[line["game"]] = canonical(
                *([games[g] for g in line[s]] for s in ("left", "right"))
            )
        elif "region" in line:
            rows, columns, squares = grid_of(line["shape"])
            read = read_by(sides[0] + sides[1])
            grid = rows, columns, frozenset(square for square in squares if square[1] in read)
            for side, own in zip(("left", "right"), sides, strict=True):
                fault = f"{line['shape']} has other {side} moves"
                require(are_parts(line[side], moves(grid, own, sides[0] + sides[1])), fault)
            value = canonical(map(worth, line["left"]), map(worth, line["right"]))
            require(value == games[line["value"]], f"{line['shape']} has another value")
            shapes[line["region"]], values[line["region"]] = grid, value
        else:
            value = worth(line["parts"])
            is_split = are_parts([line["parts"]], [grid_of(line["claim"])])
            require(is_split, "the claim has other parts")
            require(value == games[line["value"]], "the claim has another value")
            temperature, mean = mast(value)
            require(
                temperature == Fraction(line["temperature"]), f"the temperature is {temperature}"
            )
            require(mean == Fraction(line["mean"]), f"the mean is {mean}")
            facts = f"temperature {temperature}, mean {mean}, value {text(value)}"
            return f"{line['claim']} has {facts}" + f" in {name}" * (name != "Domineering")
    sys.exit("refuted: the certificate ends before its claim")


if __name__ == "__main__":
    sys.setrecursionlimit(10_000)
    try:
        with fileinput.input() as certificate:
            print("confirmed:", check(map(json.loads, certificate)))
    except (KeyError, TypeError, ValueError) as fault:
        sys.exit(f"refuted: the certificate is malformed: {fault!r}")
