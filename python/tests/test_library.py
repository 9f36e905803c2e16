import asyncio
import subprocess
import sys
import threading
from fractions import Fraction
from pathlib import Path

import networkx
import pytest
from datasette.app import Datasette

import gamecat
from gamecat import Catalogue, Game, value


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


def test_the_ground_of_a_networkx_hackenbush_graph_is_node_0():
    stalk = networkx.Graph([(2, 1, {"colour": "R"}), (1, 0, {"colour": "L"})])
    assert value(stalk, "hackenbush") == Fraction(1, 2)
    with pytest.raises(ValueError, match="node 0"):
        value(networkx.path_graph("abc"), "hackenbush")


def test_a_lone_last_node_is_kept():
    for kind in [networkx.Graph, networkx.MultiGraph]:
        graph = kind([(0, 1)])
        graph.add_node(2)
        assert value(graph, "node-kayles") == 0
    arcs = networkx.DiGraph([(0, 1)])
    arcs.add_node(2)
    networkx.set_node_attributes(arcs, "L", "colour")
    assert value(arcs, "digraph-placement") == 3


def test_an_int_is_refused_where_it_could_be_a_heap():
    with pytest.raises(ValueError, match="Game"):
        gamecat.solve(1, 2, 3, ruleset="nim")
    assert gamecat.solve("1", "2", "3", ruleset="nim")["outcome"] == "P"
    assert gamecat.solve("1", Game(2), ruleset="nim")["outcome"] == "L"


def test_other_calls_do_not_restart_a_timeout():
    done = threading.Event()

    def chatter():
        while not done.wait(0.01):
            value("2x1")

    gamecat.set_limits(timeout=0.3)
    thread = threading.Thread(target=chatter)
    thread.start()
    try:
        with pytest.raises(TimeoutError):
            value("9x9")
    finally:
        done.set()
        thread.join()
        gamecat.set_limits()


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
    assert (Game("^[2]").uptimal, Game("1*").temper, Game("*2").all_small) == (
        "uptimal(0.11)",
        "odd",
        True,
    )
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
