import asyncio
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from typing import ClassVar

import networkx
import pytest
from datasette.app import Datasette

import gamecat
from gamecat import Catalogue, CatalogueError, Game, value


class Toppling:
    name = "toppling-dominoes"

    def __init__(self, text):
        self.row = text

    def __str__(self):
        return self.row

    def size(self):
        return len(self.row)

    def moves(self, player):
        for at, domino in enumerate(self.row):
            if domino in player[0].upper() + "E":
                yield self.row[:at]
                yield self.row[at + 1 :]

    def components(self):
        return [self] if self.row else []

    def images(self):
        return [self.row[::-1]]

    def negative(self):
        return self.row.translate(str.maketrans("LR", "RL"))

    @classmethod
    def regions(cls, size):
        return [f"{n:0{size}b}".translate(str.maketrans("01", "LR")) for n in range(2**size)]


def toppling_by_hand(row):
    sides = [Toppling(row).moves(player) for player in ["left", "right"]]
    return Game(*({toppling_by_hand(after) for after in side} for side in sides))


def test_a_class_is_a_ruleset_for_values_catalogues_and_the_solver(tmp_path):
    with Catalogue.open(tmp_path / "t.db", Toppling, writable=True) as catalogue:
        catalogue.enumerate(6)
        catalogue.sweep("LRLRRLLR", "reader", games=10)
        assert catalogue.verify(deep=True) == []
        assert catalogue.report("frequency", sweep="reader")
        for row in Toppling.regions(6):
            assert catalogue.probe(row) == value(row, Toppling) == toppling_by_hand(row)
        assert value(catalogue.find(value="1/2")[0]["shape"], Toppling) == Fraction(1, 2)
    assert gamecat.solve("LRL", Toppling("RLR"), ruleset=Toppling)["outcome"] == "P"


def test_a_class_with_other_rules_is_refused_and_an_exception_reaches_the_caller(tmp_path):
    class Other(Toppling):
        def moves(self, player):
            return []

    class Faulty(Toppling):
        name = "faulty"
        broken: ClassVar[set] = {"LRL"}

        def moves(self, player):
            if self.row in self.broken:
                raise ZeroDivisionError(self.row)
            return super().moves(player)

    path = tmp_path / "t.db"
    with Catalogue.open(path, Faulty, writable=True) as catalogue:
        with pytest.raises(ZeroDivisionError, match="LRL"):
            catalogue.enumerate(5)
        Faulty.broken.clear()
        assert catalogue.verify(deep=True) == []
    with Catalogue.open(path, Toppling, writable=True) as catalogue:
        catalogue.enumerate(3)
    with Catalogue.open(path, Other) as catalogue, pytest.raises(CatalogueError, match="other"):
        catalogue.probe("LR")


def test_a_class_whose_play_never_ends_is_an_error():
    class Circle(Toppling):
        def moves(self, player):
            return [self.row[1:] + self.row[0]]

    with pytest.raises(ValueError, match="for ever"):
        value("LRE", Circle)


def test_a_rule_file_is_kept_in_the_catalogue(tmp_path):
    rules = tmp_path / "push.toml"
    rules.write_text("name = 'push'\nleft = ['x. -> .x']\nright = ['.o -> o.']")
    with Catalogue.open(tmp_path / "a.db", rules, writable=True) as catalogue:
        catalogue.enumerate(4)
        catalogue.ship(tmp_path / "shipped.db", index=True)
    rules.unlink()
    with Catalogue.open(tmp_path / "b.db", writable=True) as catalogue:
        catalogue.merge(tmp_path / "shipped.db")
    with Catalogue.open(tmp_path / "b.db", "push") as catalogue:
        assert catalogue.probe("x...") == 3


def test_moves_and_solutions_are_dictionaries():
    first = gamecat.moves("2x2")[0]
    assert (first["player"], first["move"], first["value"]) == ("left", "a1-a2", 1)
    assert gamecat.solve("5x5", Fraction(1, 2))["outcome"] == "L"
    assert gamecat.solve("2x2", "*", first="right")["left_wins_first"] is None


def test_networkx_graphs_are_positions():
    assert value(networkx.petersen_graph(), "snort") == value("petersen:5,2", "snort")
    assert value(networkx.empty_graph(3), "node-kayles") == Game("*")
    path = networkx.path_graph("abc")
    path.nodes["a"]["colour"] = "L"
    assert value(path, "col") == value("path:3@L..", "col")
    stalk = networkx.MultiGraph([(0, 1, {"color": "L"}), (1, 2, {"color": "R"})])
    assert value(stalk, "hackenbush") == Fraction(1, 2)
    arcs = networkx.DiGraph([(0, 1)])
    networkx.set_node_attributes(arcs, {0: "L", 1: "R"}, "colour")
    assert value(arcs, "digraph-placement") == value("arcs:0-1@LR", "digraph-placement")


def test_numbers_convert_and_games_typeset():
    assert Fraction(Game({0}, {1})) == Fraction(1, 2)
    with pytest.raises(TypeError):
        Fraction(Game("*"))
    assert "uparrow" in Game("^").latex()


def test_limits_hold_for_each_call():
    gamecat.set_limits(timeout=0.2)
    try:
        with pytest.raises(TimeoutError):
            value("9x9")
        assert value("2x1") == 1
    finally:
        gamecat.set_limits()


def test_the_wheel_installs_the_command():
    command = [Path(sys.executable).with_name("gamecat"), "value", "2x3", "--format", "csv"]
    assert "{2|-1/2}" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_every_report_of_the_standard_file_opens_in_datasette():
    async def statuses():
        site = Datasette([str(Path(__file__).parents[2] / "catalogues" / "standard.db")])
        views = await site.get_database("standard").view_names()
        views = [v for v in views if not v.startswith("sweep_") or v == "sweep_summary"]
        return {view: (await site.client.get(f"/standard/{view}")).status_code for view in views}

    found = asyncio.run(statuses())
    assert found["frequency_order"] == 200
    assert set(found.values()) == {200}, found


def test_every_operator_is_a_method_and_every_property_an_attribute():
    assert Game("1/2").norton("*") == Game("^")
    assert Game("{1*|0}").reduced() == Game("{1|0}")
    assert (Game("^[2]").uptimal, Game("1*").temper, Game("*2").all_small) == ("0.11", "odd", True)
    assert Game("^").followers == [Game("^"), 0, Game("*")]
    assert Game("^").incentives == [Game("^*")]
    assert not hasattr(Game("^"), "lukewarm")


def test_families_steps_and_plain_pictures():
    kayles = gamecat.Family("{n}", 1, 170, ruleset="octal:0.77")
    assert kayles.period()["period"] == 12
    assert kayles.b_file().startswith("1 1\n2 2\n3 3\n4 1\n")
    assert "<circle" in kayles.plot().svg()
    assert gamecat.Family("1x{2n}", 1, 3).rows()[2] == {"n": 3, "position": "1x6", "value": -3}
    assert [row["step"] for row in gamecat.steps("{0,1|}")] == ["given", "dominated", "canonical"]
    assert "<text" not in gamecat.draw("2x3", plain=True, depth=1).svg()
