"""Graphs in files: each format goes to the library that owns it, and the nodes become cells."""

import ast
import json
import re
from contextlib import suppress
from itertools import accumulate, product
from typing import Any
from xml.etree import ElementTree

import networkx as nx

from gridhunt_puzzles.boards.board import MAX_CELLS, BoardKind, NamedSpec
from gridhunt_puzzles.boards.edge_lists import LABEL, check_stated_nodes, in_order, name_of, typed_graph
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.text_files import board_text

_MAX_DOT_DEPTH = 6  # the parser's time doubles with each level of braces
_DOT = re.compile(r"^[ \t]*+(?:strict\s++)?(?:di)?graph\b[ \t]*+(?:\"[^\"\n]*+\"|[\w.]*+)\s*+\{", re.I | re.MULTILINE)
_STRING = r'"(?:[^"\\]|\\.)*+"'
_GML = re.compile(r"^[ \t]*+graph\s*+\[", re.MULTILINE)
_DIMACS = re.compile(r"^p[ \t]++[a-z]++[ \t]++([0-9]{1,9})[ \t]++([0-9]{1,9})[ \t]*+$", re.MULTILINE)
_GRAPH6 = re.compile(r"(?:>>(?:graph|sparse)6<<)?(:?[?-~]{2,}+)")
_NOT_READ = {  # their numbers could pass for edges
    "Matrix Market": r"%%?MatrixMarket",
    "Pajek": r"\*(?:vertices|edges|arcs)",
    "LEDA": r"LEDA\.GRAPH",
    "UCINET": r"dl[\s,]++n\b",
    "TSPLIB": r"(?:EDGE_DATA|NODE_COORD|EDGE_WEIGHT)_SECTION",
    "GEXF": r"(?:<\?xml[^<>]*+>)?<gexf",
    "digraph6": r"(?:>>digraph6<<)?&[?-~]++$",
}


def graph_spec(data: bytes | str) -> NamedSpec:
    """Cells are numbered in the order of the nodes' names."""
    graph = _graph(board_text(data))
    if not graph.edges:
        raise InputError("the graph has no edges: write an edge a line, as two numbers or two names")
    BoardKind.check_size(len(graph))
    names = in_order(graph)
    if names[0] in ("0", "1") and all(name.isdecimal() for name in names):
        for gap in (n for n in range(int(names[0]), int(names[0]) + len(names)) if str(n) not in graph):
            raise InputError(f"the graph has a gap in its numbers: node {gap} has no edge")
    spellings: dict[str, str] = {}
    for name in names:
        if (other := spellings.setdefault(name.casefold().rstrip(".,;"), name)) != name and len(name) > 1:
            raise InputError(f"the nodes {quoted(other)} and {quoted(name)} may be one: spell them alike, or apart")
    for loop in nx.nodes_with_selfloops(graph):
        raise InputError(f"the graph has a loop: node {quoted(loop)} is joined to itself")
    main = max(nx.connected_components(graph), key=len)
    for node, line in graph.nodes(data="line"):
        if node not in main:
            apart = f"the graph is not in one piece: node {quoted(node)} is not connected to node {quoted(min(main))}"
            raise InputError(f"line {line}: {apart}{' (a title may start with #)' * (line == 1)}" if line else apart)
    cell = {name: number for number, name in enumerate(names)}
    spec = NamedSpec("graph:[" + ",".join(f"{cell[a]}-{cell[b]}" for a, b in graph.edges) + "]")
    spec.names = () if all(name == str(cell[name]) for name in names) else tuple(names)
    return spec


def _graph(text: str) -> nx.Graph:
    """With text for nodes. Directions, repeated edges and attributes mean nothing on a board."""
    for name, sign in _NOT_READ.items():
        if re.search(rf"(?im)^[ \t]*+{sign}", text):
            raise InputError(f"the {name} format is not read: save the graph as GraphML or as a list of edges")
    try:
        found = _in_a_format(text)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: the JSON is damaged: {error.msg}") from None
    except Exception as error:  # each parser has its own errors, and lets others through on damaged input
        raise InputError(f"the graph is damaged: {quoted(str(error), 200)}") from None
    if found is None:
        return typed_graph(text)
    labels = {node: name_of(label) for node, label in found.nodes(data="label", default="")}
    return nx.relabel_nodes(nx.Graph(found), labels if len(set(labels.values()) - {""}) == len(found) else name_of)


def _in_a_format(text: str) -> nx.Graph | None:
    if re.match(r"\s*+<[?!a-z]", text):
        return _from_graphml(ElementTree.fromstring(text.strip()))
    if _DOT.search(text):
        return _from_dot(text)
    if _GML.search(text) and re.search(r"\bnode\s*+\[", text):
        text = _GML.sub(r"\g<0> multigraph 1 ", text)  # or networkx refuses a repeated edge
        return nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=None)
    if counts := _DIMACS.findall(text):
        return _from_dimacs(text, *map(int, _only(counts)))
    text = re.sub(r"(?m)^(?:#|//).*", "", text)
    words = [_GRAPH6.fullmatch(line.strip()) for line in text.split("\n") if line.strip()]
    if words and all(words):
        return _from_graph6(_only(words)[1])
    literal = text.strip()[label.end() if (label := LABEL.match(text.strip())) else 0 :]
    document = None
    for parse in (json.loads, ast.literal_eval) if literal.startswith(("[", "{", "(")) else ():
        with suppress(ValueError, SyntaxError, TypeError):
            document = document or parse(literal)
    if document is None and re.match(r'\s*+\{\s*+"', text):
        json.loads(text)  # raises, with the place
    if isinstance(document, dict):
        return _from_dict(document)
    if document and all(isinstance(edge, list | tuple) and len(edge) == 2 for edge in document):
        return nx.Graph([tuple(map(name_of, edge)) for edge in document])
    if any(isinstance(edge, list | tuple | dict) for edge in document or ()):
        raise InputError("the list must hold one graph's edges, each as two nodes with no weight")
    return None


def _only(graphs: list[Any]) -> Any:
    if len(graphs) != 1:
        raise InputError(f"the file holds {len(graphs)} graphs: keep one graph")
    return graphs[0]


def _from_graphml(root: ElementTree.Element) -> nx.Graph:
    if not root.tag.endswith("graphml") or len(root.findall(".//{*}graph")) != 1:
        raise InputError("the XML must be GraphML with exactly one graph")
    for key in root.iterfind("{*}key"):  # networkx would refuse a weight that does not match its type
        key.attrib |= {"attr.type": "string", "attr.name": key.get("attr.name", "unnamed")}
    for edge in root.iterfind(".//{*}edge"):
        edge.attrib = {end: edge.attrib[end] for end in ("source", "target")}
    graph = nx.parse_graphml(ElementTree.tostring(root, encoding="unicode"))
    return check_stated_nodes(graph, f"{len(root.findall('.//{*}node')) or len(graph)} nodes")


def _from_graph6(word: str) -> nx.Graph:
    """networkx makes every node and edge that the word states, so its count of nodes and its length come first."""
    if re.match(r":?~(?!\?[?-O])", word) or len(word) > MAX_CELLS**2 // 12:
        raise InputError(f"the graph is too large: the limit is {MAX_CELLS:,} cells")
    return (nx.from_sparse6_bytes if ":" in word else nx.from_graph6_bytes)(word.encode())


def _from_dict(document: dict[Any, Any]) -> nx.Graph:
    lists = {key for key, value in document.items() if isinstance(value, list) and value} - {"nodes", "graph"}
    if len(lists) == 1 and (key := lists.pop()) in ("edges", "links"):
        if isinstance(document[key][0], dict):
            graph = nx.node_link_graph({"nodes": [], **document}, edges=key)
        else:
            graph = nx.Graph([tuple(map(name_of, edge)) for edge in document[key]])
            graph.add_nodes_from(map(name_of, nodes) if isinstance(nodes := document.get("nodes"), list | dict) else ())
        counts = {k: v if type(v) is int else len(v) for k, v in document.items() if v and type(v) in (int, list)}
        return check_stated_nodes(graph, str(counts))
    if not {"nodes", "edges", "links"} & document.keys() and not any(isinstance(v, str) for v in document.values()):
        graph = nx.from_dict_of_lists({name_of(node): map(name_of, others) for node, others in document.items()})
        nested = any(isinstance(others, dict) or re.search(r".[\[({]", str(others)) for others in document.values())
        if len(graph) == len(document) or not nested:  # else the keys may be the names of several graphs
            return graph
    raise InputError('the JSON must hold one list of "edges" or "links", or each node with its neighbours')


def _from_dot(text: str) -> nx.Graph:
    from pydot.dot_parser import GraphParser

    if max(accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", text))) > _MAX_DOT_DEPTH:
        raise InputError(f"the braces are nested more than {_MAX_DOT_DEPTH} deep")
    # Graphviz takes {a, b} for {a b}, and pydot does not.
    text = re.sub(rf"{_STRING}|\{{(?:{_STRING}|[\w\s.,])*+\}}", lambda m: re.sub(f"({_STRING})|,", r"\1 ", m[0]), text)
    graph = nx.Graph()

    def add(part: Any, opened: dict[Any, Any]) -> set[str]:
        """The nodes of an edge's end or a statement. networkx's converter would drop a subgraph's own edges."""
        if isinstance(part, str):
            return {name_of(re.sub(r'("[^"]*+")?(?::.*)?', r"\1", part))}  # without its port
        if part["type"] == "node":
            return set() if part["name"] in ("node", "edge", "graph") else add(part["name"], opened)
        if part["type"] == "edge":
            tails, heads = (add(each, opened) for each in part["points"])
            BoardKind.check_size(max(len(tails), len(heads), len(graph), 1))
            graph.add_edges_from(product(tails, heads))
            return tails | heads
        # A subgraph that is named again keeps the nodes that it has been given so far.
        nodes, inner = opened.setdefault(name_of(part["name"]) or id(part), (set(), {}))
        statements = [each for kind in ("nodes", "edges", "subgraphs") for same in part[kind].values() for each in same]
        nodes.update(*(add(each, inner) for each in sorted(statements, key=lambda each: each["sequence"])))
        return set(nodes)

    graph.add_nodes_from(add(_only(list(GraphParser.parser.parse_string(text, parse_all=True))).obj_dict, {}))
    return graph


def _from_dimacs(text: str, nodes: int, edges: int) -> nx.Graph:
    pairs = re.sub(r"(?m)^(?:[cpn](?:[ \t].*|$)|[%/].*|[ea][ \t])", "", text)
    graph = nx.parse_edgelist(pairs.split("\n"), nodetype=int, data=False, create_using=nx.MultiGraph)
    if len(graph) != nodes or edges not in (graph.size(), nx.Graph(graph).size()):
        raise InputError(f"the p line states {nodes} nodes and {edges} edges, not {len(graph)} and {graph.size()}")
    return graph
