"""Classes that borrow gamecat's graphs and grids, and the command with a class as its ruleset."""

import random
import subprocess
import sys
from pathlib import Path

import gamecat
from gamecat import Catalogue, Family, value


class Nodes(gamecat.Graph):
    def moves(self, player):
        for vertex in self.vertices():
            yield self.changed(dict.fromkeys([vertex, *self.neighbours(vertex)], "#"))


class Dominoes(gamecat.Grid):
    symmetry = "flips"
    steps = ((0, 1), (1, 0))

    def moves(self, player):
        down, across = (1, 0) if player == "left" else (0, 1)
        for row, column in self.squares():
            if self[row + down, column + across] == ".":
                yield self.changed({(row, column): "#", (row + down, column + across): "#"})


class Coins:
    def __init__(self, text):
        self.row = text

    def __str__(self):
        return self.row

    def size(self):
        return self.row.count("1")

    def moves(self, player):
        return [self.row[:at] for at, coin in enumerate(self.row) if coin == "1"]


def test_borrowed_graphs_and_grids_give_the_built_in_values():
    dice = random.Random(1)
    for _ in range(20):
        edges = ",".join("{}-{}".format(*dice.sample(range(8), 2)) for _ in range(8))
        graph = f"edges:0-7,{edges}@........"
        assert value(graph, ruleset=Nodes) == value(graph, ruleset="node-kayles")
        board = "|".join("".join(dice.choices("...#", k=4)) for _ in range(3))
        assert value(board, ruleset=Dominoes) == value(board)


def test_isomorphic_positions_are_one_row(tmp_path):
    with Catalogue.open(tmp_path / "c.db", Nodes, writable=True) as file:
        file.grow("edges:0-1,1-2,2-3,1-4")
        assert file.probe("spider:1,1,2") == value("spider:1,1,2", ruleset="node-kayles")
    assert str(Dominoes("..|.#").normal_form()) == str(Dominoes("#.|..").normal_form())


def test_a_family_spells_out_repeats_for_a_class():
    values = [str(row["value"]) for row in Family("(10)^{n}", 1, 3, ruleset=Coins).rows()]
    assert values == ["*", "*2", "*3"]


def test_the_command_takes_a_script_as_its_ruleset(tmp_path):
    def run(script):
        (tmp_path / "game.py").write_text(script)
        command = [Path(sys.executable).with_name("gamecat"), "value", "--ruleset", "game.py"]
        command += ["path:5", "--columns", "value", "--format", "csv"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    source = Path(__file__).read_text()
    nodes = "import gamecat\n" + source[source.index("class Nodes") : source.index("class Dom")]
    assert run(nodes).stdout.split() == ["value", "*3"]
    for script, cause in [("x = 1", "one class"), ("import no_such_module", "no_such_module")]:
        done = run(script)
        assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
