"""What the module does more easily in Python: calling a ruleset's class, and reading graphs."""

import ast
import hashlib
import importlib
import inspect
import textwrap
from types import CodeType, FunctionType
from typing import Any

Spelt = tuple[str, int]


def bytecode(code: CodeType) -> str:
    constants = [bytecode(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return f"{code.co_code.hex()} {code.co_names} {constants}"


def outline(member: object) -> str:
    """What a member of a class does, without its comments or its layout."""
    member = getattr(member, "__func__", member)
    if not isinstance(member, FunctionType):
        return repr(member) if isinstance(member, int | str | tuple | list) else ""
    try:
        return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(member))))
    except (OSError, SyntaxError):
        return bytecode(member.__code__)


def describe(ruleset: Any) -> tuple[str, str]:
    """A class's name in catalogues, and a fingerprint that tells it from its namesakes."""
    for method in ["moves", "size"]:
        if not callable(getattr(ruleset, method, None)):
            raise TypeError(f"the ruleset {ruleset.__name__} needs a method {method}")
    name = str(getattr(ruleset, "name", ruleset.__name__))
    if hasattr(ruleset, "version"):
        return name, f"a Python class, version {ruleset.version}"
    members = [item for base in ruleset.__mro__[:-1] for item in sorted(vars(base).items())]
    kept = [m for key, m in members if isinstance(m, FunctionType) or not key.startswith("_")]
    digest = hashlib.sha256("\n".join(map(outline, kept)).encode()).hexdigest()
    return name, f"a Python class, fingerprint {digest[:32]}"


def spell(ruleset: Any, position: Any) -> Spelt:
    made = ruleset(position) if isinstance(position, str) else position
    return str(made), made.size()


def ask(ruleset: Any, method: str, text: str, player: str | None) -> list[Spelt] | None:
    if not hasattr(ruleset, method):
        return None
    call = getattr(ruleset(text), method)
    found = call(player) if player else call()
    if method == "negative":
        found = [] if found is None else [found]
    return [spell(ruleset, position) for position in found]


def regions(ruleset: Any, size: int) -> list[Spelt]:
    if not hasattr(ruleset, "regions"):
        raise TypeError(f"to be enumerated, {ruleset.__name__} needs a class method regions(size)")
    return [spell(ruleset, position) for position in ruleset.regions(size)]


def graph_text(graph: Any) -> str:
    """A networkx graph, whose nodes and edges may have a `colour` or `color` in our notation."""

    def colour(data: dict[str, object], plain: str) -> str:
        return str(data.get("colour", data.get("color", plain)))

    numbers = {node: at for at, node in enumerate(graph.nodes)}
    marks = "".join(colour(data, ".") for _, data in graph.nodes(data=True))
    if len(marks) != len(numbers):
        raise ValueError("a node's colour is one character, such as L or R")
    is_plain = not any(colour(data, "") or a == b for a, b, data in graph.edges(data=True))
    if is_plain and not graph.is_directed() and not graph.is_multigraph():
        code = importlib.import_module("networkx").to_graph6_bytes(graph, header=False)
        return f"g6:{code.decode().strip()}@{marks}"
    edges = [
        f"{numbers[a]}-{numbers[b]}{colour(data, '')}" for a, b, data in graph.edges(data=True)
    ]
    listed = ",".join(edges)
    if graph.is_directed():
        return f"arcs:{listed}@{marks}"
    return f"edges:{listed}" + (f"@{marks}" if marks.strip(".") else "")
