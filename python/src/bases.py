"""Base classes that lend gamecat's graphs and grids to a user's game."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    # The compiled module adds these three.
    def read_graph(text: str) -> tuple[str, list[tuple[int, int]]]: ...
    def write_graph(marks: str, edges: list[tuple[int, int]], relabel: bool) -> str: ...
    def read_grid(text: str) -> list[str]: ...


class Graph:
    """A position on a graph. A subclass adds `moves`, which may look only at one component."""

    def __init__(self, text: str) -> None:
        self.marks, self.edges = read_graph(text)

    def __str__(self) -> str:
        return write_graph(self.marks, self.edges, False)

    def vertices(self) -> list[int]:
        """The vertices that have not been removed."""
        return [vertex for vertex, mark in enumerate(self.marks) if mark != "#"]

    def neighbours(self, vertex: int) -> list[int]:
        """The vertices that are joined to this one, and have not been removed."""
        ends = (a + b - vertex for a, b in self.edges if vertex in (a, b))
        return [end for end in ends if self.marks[end] != "#"]

    def changed(self, marks: Mapping[int, str]) -> Self:
        """The position with new marks on some vertices. The mark `#` removes one."""
        after = "".join(marks.get(vertex, mark) for vertex, mark in enumerate(self.marks))
        return type(self)(write_graph(after, self.edges, False))

    def size(self) -> int:
        return len(self.vertices())

    def _induced(self, kept: list[int], relabel: bool) -> Self:
        places = {vertex: at for at, vertex in enumerate(kept)}
        edges = [(places[a], places[b]) for a, b in self.edges if a in places and b in places]
        marks = "".join(self.marks[vertex] for vertex in kept)
        return type(self)(write_graph(marks, edges, relabel))

    def components(self) -> Iterator[Self]:
        rest = set(self.vertices())
        while rest:
            part = [min(rest)]
            rest.remove(part[0])
            for vertex in part:
                near = [other for other in self.neighbours(vertex) if other in rest]
                part.extend(near)
                rest.difference_update(near)
            yield self._induced(sorted(part), False)

    def normal_form(self) -> Self:
        return self._induced(self.vertices(), True)


class Grid:
    """A position on a grid. A subclass adds `moves`, and says what its rules allow."""

    symmetry = "none"
    """Which images keep a value: "none", "flips" or "all"."""
    steps: Sequence[tuple[int, int]] = ()
    """If given, squares that these steps cannot join without crossing a `#` are independent."""

    def __init__(self, text: str) -> None:
        self.rows = read_grid(text)

    def __str__(self) -> str:
        return "|".join(self.rows)

    def __getitem__(self, square: tuple[int, int]) -> str:
        """What a row and a column hold. All that is off the board is `#`."""
        row, column = square
        is_inside = 0 <= row < len(self.rows) and 0 <= column < len(self.rows[0])
        return self.rows[row][column] if is_inside else "#"

    def squares(self) -> list[tuple[int, int]]:
        """The row and the column of each square that is not blocked."""
        places = ((r, c) for r, row in enumerate(self.rows) for c in range(len(row)))
        return [square for square in places if self[square] != "#"]

    def changed(self, contents: Mapping[tuple[int, int], str]) -> Self:
        """The position with new contents in some squares."""
        rows = [list(row) for row in self.rows]
        for (row, column), content in contents.items():
            rows[row][column] = content
        return type(self)("|".join(map("".join, rows)))

    def size(self) -> int:
        return len(self.squares())

    def components(self) -> Iterator[Self]:
        if not self.steps:
            yield self
            return
        steps = [(sign * down, sign * across) for down, across in self.steps for sign in (1, -1)]
        rest = set(self.squares())
        while rest:
            part = [min(rest)]
            rest.remove(part[0])
            for row, column in part:
                near = rest.intersection((row + down, column + across) for down, across in steps)
                part.extend(near)
                rest -= near
            rows, columns = (range(min(line), max(line) + 1) for line in zip(*part, strict=True))
            lines = ("".join(self[r, c] if (r, c) in part else "#" for c in columns) for r in rows)
            yield type(self)("|".join(lines))

    def normal_form(self) -> Self:
        counts = {"none": 1, "flips": 4, "all": 8}
        if self.symmetry not in counts:
            raise ValueError(f'symmetry is "none", "flips" or "all", not {self.symmetry!r}')
        turned = ["".join(column) for column in zip(*self.rows, strict=True)]
        images = [
            [row[::across] for row in rows[::down]]
            for rows in (self.rows, turned)
            for down in (1, -1)
            for across in (1, -1)
        ]
        least = min(images[: counts[self.symmetry]], key=lambda rows: (len(rows), rows))
        return type(self)("|".join(least))
