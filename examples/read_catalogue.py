"""Reads a catalogue from docs/format.md alone, with the standard library and `blake3`.

python read_catalogue.py FILE              recomputes the digest
python read_catalogue.py FILE '...|...'    gives a Domineering region's value
"""

import json
import sqlite3
import struct
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from blake3 import blake3

TRIPLES = [a + b + c for a in "#." for b in "#." for c in "#."]
PIECES = [*TRIPLES, "##|", "#.|", ".#|", "..|", "#|", ".|", "|", ""]


class Leaf(NamedTuple):
    numerator: int
    exponent: int
    ups: int
    nimber: int


class Node(NamedTuple):
    left: list[int]
    right: list[int]


def decode(form: bytes) -> Leaf | Node:
    stream = iter(form)

    def unsigned() -> int:
        first = next(stream)
        if first < 251:
            return first
        return int.from_bytes(bytes(next(stream) for _ in range(2 << (first - 251))), "little")

    def signed() -> int:
        zigzag = unsigned()
        return (zigzag >> 1) ^ -(zigzag & 1)

    def side() -> list[int]:
        return [unsigned() for _ in range(unsigned())]

    if unsigned() == 0:
        return Leaf(signed(), next(stream), signed(), unsigned())
    return Node(side(), side())


def unpack(shape: str | bytes) -> str:
    if isinstance(shape, str):
        return shape
    return "".join(PIECES[int(digit, 16)] for digit in shape.hex()).rstrip("|")


def hash_of(*fields: str | bytes) -> bytes:
    return blake3(b"\0".join(f.encode() if isinstance(f, str) else f for f in fields)).digest()


def normal_form(shape: str) -> tuple[str, bool]:
    """The image that is stored, and whether it is worth the negative of `shape`."""
    rows = shape.split("|")
    turned = ["".join(column) for column in zip(*rows, strict=True)]
    return min(
        ("|".join(row[::across] for row in image[::down]), negated)
        for image, negated in [(rows, False), (turned, True)]
        if len(image) <= len(image[0])
        for down in (1, -1)
        for across in (1, -1)
    )


class Catalogue:
    def __init__(self, path: str) -> None:
        self.file = sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)
        marks = "SELECT * FROM pragma_application_id, pragma_user_version"
        if self.file.execute(marks).fetchone() not in [
            (0x47436174, 1),
            (0x47436174, 2),
            (0x47436174, 3),
        ]:
            sys.exit(f"{path} is no catalogue of format 1, 2 or 3")

    def value_row(self, shape: str) -> int | None:
        """The row of `value` for a connected Domineering region in its bounding box."""
        normal, negated = normal_form(shape)
        size = min(normal.count("."), 2047) << 52
        slot = int.from_bytes(hash_of("domineering", normal)[:8], "big") >> 12
        query = """SELECT name, shape, value.id, value.negative
                   FROM region JOIN ruleset ON ruleset.id = region.ruleset
                   LEFT JOIN value ON value.id = region.value WHERE region.key = ?"""
        while found := self.file.execute(query, [size | slot]).fetchone():
            if (found[0], unpack(found[1])) == ("domineering", normal):
                row: int | None = found[3 if negated else 2]
                return row
            slot = (slot + 1) % 2**52
        return None

    def text(self, row: int) -> str:
        """A value in a plain notation, which `gamecat calc` reads."""
        form = decode(self.file.execute("SELECT form FROM value WHERE id = ?", [row]).fetchone()[0])
        if isinstance(form, Node):
            return "{" + "|".join(",".join(map(self.text, side)) for side in form) + "}"
        number = Fraction(form.numerator, 2**form.exponent)
        ups = f"{'^' if form.ups > 0 else 'v'}{abs(form.ups)}" if form.ups else ""
        return f"{number}{ups}{f'*{form.nimber}' if form.nimber else ''}"

    def terms(self) -> Iterator[tuple[bytes, int]]:
        """Each row's hash, and how many times it counts."""
        keys: dict[int | None, bytes] = {None: b""}
        for row, encoded in self.file.execute("SELECT id, form FROM value ORDER BY id"):
            form = decode(encoded)
            if isinstance(form, Leaf):
                keys[row] = hash_of("leaf", struct.pack("<qBiI", *form))
            else:
                sides = [sorted(keys[option] for option in side) for side in form]
                body = b"".join(struct.pack("<I", len(side)) + b"".join(side) for side in sides)
                keys[row] = hash_of("node", body)
            yield keys[row], 1
        for name, shape, row in self.file.execute(
            "SELECT name, shape, value FROM region JOIN ruleset ON ruleset.id = region.ruleset"
        ):
            yield hash_of("region", name, unpack(shape), keys[row]), 1
        for name, image, count, first in self.file.execute(
            "SELECT name, image, occurrences, first_half FROM sighting JOIN sweep ON id = sweep"
        ):
            yield hash_of("sighting", name, unpack(image), "1"), first
            yield hash_of("sighting", name, unpack(image), "2"), count - first
        for name, largest, count in self.file.execute(
            "SELECT name, largest, positions FROM position_tally JOIN sweep ON id = sweep"
        ):
            yield hash_of("position", name, str(largest)), count

    def digest(self) -> str:
        sums = [0] * 4
        for term, times in self.terms():
            for at, word in enumerate(struct.unpack("<4Q", term)):
                sums[at] = (sums[at] + word * times) % 2**64
        queries = [
            "SELECT 'reach', name, complete_reach FROM ruleset WHERE complete_reach > 0",
            "SELECT name, value FROM metadata WHERE name GLOB 'rules *'",
            "SELECT 'day', CAST(value AS INTEGER) FROM metadata WHERE name = 'complete_day'",
            """SELECT 'sweep', sweep.name, ruleset.name, player, boards, seed, reach, slip
               FROM sweep JOIN ruleset ON ruleset.id = sweep.ruleset""",
            "SELECT 'played', name, board, start, stop FROM played JOIN sweep ON id = sweep",
        ]
        claims = sorted(
            json.dumps(row, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"
            for query in queries
            for row in self.file.execute(query)
        )
        return blake3(struct.pack("<4Q", *sums) + b"".join(claims)).hexdigest()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    catalogue = Catalogue(sys.argv[1])
    for shape in sys.argv[2:]:
        row = catalogue.value_row(shape)
        print("not stored" if row is None else catalogue.text(row))
    if len(sys.argv) == 2:
        print(catalogue.digest())


if __name__ == "__main__":
    main()
