import json

import networkx as nx
import pytest

from gridhunt_puzzles.boards import inline_spec, parse_board
from gridhunt_puzzles.boards.graph_files import graph_spec
from gridhunt_puzzles.boards.shape_files import shape_spec
from gridhunt_puzzles.errors import InputError

SHAPE = ".#.\n###\n#..\n"
EDGES = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 10), *((cell, cell + 1) for cell in range(3, 10))]


def edge_lines(form):
    return "".join(form.format(*edge) for edge in EDGES)


@pytest.mark.parametrize(
    "text",
    [
        SHAPE,
        " #\n###\n#\n\n\n",
        ". # .\n# # #\n# . .",
        SHAPE.replace("#", "X"),
        SHAPE.replace("#", "1").replace(".", "0"),
        SHAPE.replace("\n", "\r\n").encode("utf-16"),
        SHAPE.replace("\n", "\r").encode("utf-8-sig"),
        f"My shape, 5 cells\n\n{SHAPE}\nDrawn by Ann",
        "# a comment\n.#.  # the top\n// another\n###  <- the bar\n#..",
        f"```\n{SHAPE}```",
        "> .#.\n> ###\n> #..",
        ",#,\n#,#,#\n#,,\n,,",
        '\t"#"\n#\t#\t#\n#',
        *(SHAPE.replace("#", mark) for mark in "Oo@+2\U0001f7e9"),
        *(f"{head}\n{SHAPE}" for head in ["# 3x3", "## My board", "# a title\n#", "#\n# a title\n#", "# ======"]),
        *(f"{rule}\n# Title\n{rule}\n{SHAPE}{rule}\n# end" for rule in ["#########", "#--------"]),
        "#######\n# Tee #\n#######\n.#\n###\n#",
        "Title\n=====\n" + SHAPE,
        "# Title\n#\n\n.#\n###\n#",
        "# Title\n#\n" + SHAPE.replace("#", "O"),
        "[[0,1,0],[1,1,1],[1,0,0]]",
        "# mask\nshape = np.array([[False, True, False],\n  [True, True, True],\n  [True, False, False]])",
        "[[0 1 0]\n [1 1 1]\n [1 0 0]]",
        json.dumps([[0, 1, 0], [1, 1, 1], [1, 0, 0]], indent=2),
        json.dumps(SHAPE.split()) + "  ",
        "Shape 1\n0.0,1.0,0.0\n1.0,1.0,1.0\n1.0,0.0,0.0",
        repr([list(row) for row in SHAPE.split()]),
        "Tee\n+---+\n|.#.|\n|###|\n|#..|\n+---+",
        "  \u250c\u2500\u2500\u2510\n  \u2502 #  \u2502\n  \u2502### \u2502\n  \u2502#   \u2502\n  \u2514\u2500\u2518",
        "+---+---+---+\n|   | X |   |\n+---+---+---+\n| X | X | X |\n+---+---+---+\n| X |   |   |\n+---+---+---+",
        "|   |   |   |\n|---|---|---|\n| . | # | . |\n| # | # | # |\n| # | . | . |",
        "-------\n| .X. |\n| XXX |\n| X.. |\n-------",
    ],
)
def test_ways_to_draw_one_shape(text):
    assert parse_board(shape_spec(text)).spec == "shape:[.#,###,#]"


@pytest.mark.parametrize("drawing", ["#\n#\n##", "###\n.#\n.#", "#####\n..#..", "#\n#\n#", "###", "#\n###\n#"])
@pytest.mark.parametrize("layout", ["# Title\n{}", "Title\n{}\n# the end", "# Title\n\n{}"])
def test_a_row_beside_a_comment_is_kept(drawing, layout):
    assert parse_board(shape_spec(layout.format(drawing))) == parse_board(shape_spec(drawing))


def test_cells_keep_their_place_in_the_file():
    assert parse_board(shape_spec("\n  ##\n")).cells == ((1, 2), (1, 3))


@pytest.mark.parametrize(
    "text",
    [
        *map(edge_lines, ["{} {}\n", "{1}\t{0}\r\n", '"{}","{}"\n', "{};{};;\n", "{}-{}, ", "({}, {}), ", "{}-{} "]),
        *map(edge_lines, ["{} {} {{}}\n", "{} -> {}  # an edge\n", "{}.0,{}.0\n", "> {} {}\n", "| {} | {} |\n"]),
        edge_lines("{0} {1}\n{1} {0}\n\n").encode("utf-16"),
        "Graph 7\nsource,target\n" + edge_lines("{},{}\n") + "That is all 12 edges",
        "graph G {\n" + edge_lines("  {} -- {} [color=red];\n") + "}",
        "11 12\n" + edge_lines("{} {}\n"),
        "0: 1 2\n1: 2\n" + "".join(f"{a}: {b}\n" for a, b in EDGES[3:]),
        json.dumps(EDGES),
        json.dumps(EDGES, indent=2),
        json.dumps({"name": "mine", "edges": EDGES}),
        f"edges = {EDGES}",
        *map(edge_lines, ['"{} {}"\n', "{} -- {} [bold];\n", "node-{} node-{}\n", "Room {},Room {}\n"]),
        "target,source\n" + edge_lines("\xe9{},e\u0301{}\n"),
        f"import networkx as nx\nG = nx.Graph()\nG.add_edges_from({EDGES})",
        "My graph, 11 nodes and 12 edges\nSaved 2024-01-31 12:00\nedges = [\n" + edge_lines("({}, {}),\n") + "]",
        "edges = [" + "".join(f"({a}, {b}), ({b}, {a}),\n" for a, b in EDGES) + "]  # both ways\nThat is all",
        "11 nodes\nedges: 12\n" + edge_lines("G.add_edge({}, {})\n"),
        "11 13\n" + "".join(f"{a + 1} {b + 1}\n" for a, b in [*EDGES, EDGES[0]]),
        "/* 1 -- 5 */ \ngraph {\n node [shape=box]; subgraph a { 0 -- {1 2} } {1:n -- 2}\n"
        + "".join(f'"{a}" -- {b}\n' for a, b in EDGES[3:])
        + "}",
    ],
)
def test_ways_to_list_one_graph(text):
    assert parse_board(graph_spec(text)).edges == tuple(sorted(EDGES))


WRITERS = {
    "edge list": lambda graph: "\n".join(nx.generate_edgelist(graph)),
    "adjacency list": lambda graph: "\n".join(nx.generate_adjlist(graph)),
    "GML": lambda graph: "\n".join(nx.generate_gml(graph, str)),
    "GraphML": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "node-link": lambda graph: json.dumps(nx.node_link_data(graph, edges="links")),
    "DOT": lambda graph: nx.nx_pydot.to_pydot(graph).to_string(),
    "Python edges": lambda graph: repr(list(graph.edges)),
    "Python lists": lambda graph: repr(nx.to_dict_of_lists(graph)),
    "lists": lambda graph: "".join(f"{node}: {' '.join(map(str, graph[node]))}\n" for node in graph),
    "CSV": lambda graph: "source,target\n" + "".join(f'"{a}","{b}"\n' for a, b in graph.edges),
}
NAMES = {
    "from 0": int,
    "from 1": lambda cell: cell + 1,
    "letters": "ABCDEFGHIJK".__getitem__,
    "numbered names": "v{}".format,
    "tuples": lambda cell: divmod(cell, 4),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("naming", NAMES)
def test_each_format_with_each_kind_of_name(writer, naming):
    name = NAMES[naming]
    spec = graph_spec(WRITERS[writer](nx.relabel_nodes(nx.Graph(EDGES), name)))
    assert parse_board(spec).edges == tuple(sorted(EDGES))
    assert spec.names == (() if name is int else tuple(str(name(cell)).replace(" ", "") for cell in range(11)))


@pytest.mark.parametrize("write", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
@pytest.mark.parametrize("header", [True, False])
def test_graph6(write, header):
    graph = nx.petersen_graph()
    assert parse_board(graph_spec(write(graph, header=header))).edges == tuple(sorted(graph.edges))


def test_names_in_a_table_may_hold_spaces_and_signs():
    spec = graph_spec('From,To\nNew York,St. John\'s\n"Washington, DC",New York\n')
    assert (spec, spec.names) == ("graph:[0-1,0-2]", ("New York", "St. John's", "Washington, DC"))


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("shape", "", "no cells"),
        ("shape", "##\n#o#", "line 2: 'o' is not a square"),
        ("shape", "##\nand then\n##", "line 2: there is text inside"),
        ("shape", "##\n##ab#\n##", "line 2: .* neither a row nor a comment"),
        ("shape", "#..#", "not in one piece"),
        ("graph", "# nothing", "no edges"),
        ("graph", "0 1\n1 2 3", "line 2: '1 2 3' is not an edge"),
        ("graph", "0 1\n1 2 3 4", "line 2"),
        ("graph", "0 1\n0 2\n1", "line 3"),
        ("graph", "0 1\n1 -2", "line 2"),
        ("graph", "0 1\n1 2.5", "line 2"),
        ("graph", "0 1\nl 2", "line 2"),
        ("graph", "0 1\n1 two", "line 2"),
        ("graph", "NaN,1\n0,2\n1,2", "line 1"),
        ("graph", "about 0,1\n0,2\n1,2", "line 1"),
        ("graph", "0,2\n#DIV/0!,1\n1,2", "line 2: a spreadsheet wrote the error #DIV/0!"),
        ("graph", "1 2\n2 4", "node 3 has no edge"),
        ("graph", "0 1 3\n1 2 3\n2 3 1\n3 0 1", "line 1: .* no weight"),
        ("graph", "0,1,2,3\n1,2,0,3", "line 1"),
        ("graph", "0 1 1\n1 0 1\n1 1 0", "line 1"),
        ("graph", "0 1\n1 2\nremoved edges: (0, 2)", "line 3"),
        ("graph", "nodes = [0, 2]\n0 1\n1 2", "line 1"),
        ("graph", "0 1\n1 2\nand join node 0 to node 2", "line 3"),
        ("graph", "0 1\n1 2\nedge 3: 0 2", "line 3"),
        ("graph", "0 1\nl O\n1 2", "line 2"),
        ("graph", "(0, 1) (0, 2)\n(0, 1) (1, 2)", "line 1: .* may be two edges"),
        ("graph", "3 2\n0 1\n1 2", "line 1: 3 2 may be an edge"),
        ("graph", "My graph\nA B\nB C", "line 1: .* not in one piece"),
        ("graph", "Note: A is the hub\nA B\nB C", "line 1"),
        ("graph", "p edge 3 3\ne 1 2\ne 2 3", "states 3 nodes and 3 edges"),
        ("graph", "graph { 0 -- 1; 2 }", "node '2' is not connected"),
        ("graph", "graph { 0 -- 1 }\n1 -- 2", "damaged.*line:2"),
        ("graph", "graph { 0 -- 1 }\ngraph { 1 -- 2 }", "2 graphs"),
        ("graph", "graph {\n0 -- 1\n1 -- \n}", "damaged.*line:3"),
        ("graph", "graph " + "{" * 40 + "}" * 40, "nested"),
        ("graph", "Ann Bob\nBob Cy\nCy ann", "'Ann' and 'ann' may be one"),
        ("graph", "(0; 1) (0; 2)\n(0; 1) (1; 2)", "may be two edges"),
        ("graph", "graph {\n0 -- 1\n", "damaged"),
        ("shape", "NaN,1,1\n1,1,0", "line 1: .* neither a row nor a comment"),
        ("shape", "1 1 0\n1 NaN 1", "line 2: .* neither a row nor a comment"),
        ("graph", "Cx\nC~", "keep one graph"),
        ("graph", '{"edges": [[0, 1]], "more": [[1, 2]]}', "one list"),
        ("graph", "<graphml><graph ", "damaged"),
        ("shape", "# My board\n#\n##\n##", "line 2: '#' may be a row or part of a comment"),
        ("shape", "# My board\n##########\n.##\n##", "line 2: .* may be a row"),
        ("shape", "##\n### the bar\n#", "line 2: .* neither a row nor a comment"),
        ("shape", ".## top\n##.", "line 1: .* neither a row nor a comment"),
        ("shape", "OXO\nOOO", "line 1: .* neither a row nor a comment"),
        ("shape", "# 1\n##\n##", "line 1: '1' is not a square"),
        ("shape", ". # # top\n# # .", "line 1: the last #"),
        ("shape", "[[0, 0], [0, 1], [1, 1]]", "coordinates"),
        ("graph", "0 1\n1 1", "loop"),
        ("graph", '<graphml><graph><edge source="a"/></graph></graphml>', "damaged.*target"),
        ("graph", "graph { 0 -- 1, 1 -- 2 }", "damaged"),
        ("graph", '<graphml><graph><node id="a"/><edge source="a" target="b"/></graph></graphml>', "join 2 nodes"),
        ("graph", '{"nodes": [{"id": "a"}], "edges": [{"source": "a", "target": "b"}]}', "join 2 nodes"),
        ("graph", "Isolated vertices: 5\n0 1\n1 2\n2 3\n3 4", "line 1"),
        ("graph", "0 1\n1 2\nand 3 is by itself", "line 3"),
        ("graph", "<html></html>", "must be GraphML"),
    ],
)
def test_bad_files_are_refused_with_their_cause(tmp_path, kind, text, cause):
    (tmp_path / "board").write_text(text)
    with pytest.raises(InputError, match=cause):
        parse_board(inline_spec(f"{kind}:{tmp_path}/board"))


def test_only_file_names_are_replaced():
    assert [inline_spec(board) for board in ("8x8", "hex:3", "shape:[##]")] == ["8x8", "hex:3", "shape:[##]"]
    with pytest.raises(InputError, match="cannot read 'no-such-file'"):
        inline_spec("graph:no-such-file")


TWO = nx.path_graph(4), nx.star_graph(3)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("between", ["\n\n", "\n# the second\n", "\nGraph 2\n", "\nAnother one:\n"])
@pytest.mark.parametrize("naming", ["from 0", "from 1", "letters"])
def test_two_graphs_are_never_merged(writer, between, naming):
    with pytest.raises(InputError):
        graph_spec(between.join(WRITERS[writer](nx.relabel_nodes(graph, NAMES[naming])) for graph in TWO))


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(json.dumps(list(graph.edges)) for graph in TWO),
        "\n".join(f"edges = {list(graph.edges)}" for graph in TWO),
        json.dumps([list(graph.edges) for graph in TWO]),
        json.dumps([nx.node_link_data(graph, edges="edges") for graph in TWO]),
        json.dumps({f"g{n}": list(graph.edges) for n, graph in enumerate(TWO)}),
        json.dumps({f"g{n}": nx.to_dict_of_lists(graph) for n, graph in enumerate(TWO)}),
        "0: 1\n1: 2\n2: 3\n0: 1 2 3\n1: 0\n2: 0\n3: 0",
        "p edge 3 2\ne 1 2\ne 2 3\np edge 3 2\ne 1 2\ne 2 3",
        '<graphml><graph><edge source="a" target="b"/></graph><graph/></graphml>',
    ],
)
def test_a_collection_of_graphs_is_refused(text):
    with pytest.raises(InputError, match=r"one graph|second graph|2 graphs|one list"):
        graph_spec(text)


@pytest.mark.parametrize("writer", ["adjacency list", "GML", "GraphML", "node-link", "DOT", "Python lists", "lists"])
@pytest.mark.parametrize("naming", NAMES)
def test_a_listed_node_with_no_edge_is_refused(writer, naming):
    graph = nx.Graph(EDGES[:4])
    graph.add_node(4)
    with pytest.raises(InputError, match="not in one piece"):
        graph_spec(WRITERS[writer](nx.relabel_nodes(graph, NAMES[naming])))


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{title}\n1 2\n2 3\n3 4"
            for title in ["5 nodes", "vertices: 5", "n = 5", "Graph 1, order 5.", "A 5-node tree", "5 3", "9 3"]
        ),
        "1 2\n2 3\n3 4\nNode 5 has no edges",
        "1 2\n2 3\n3 4\n5",
        "p edge 5 3\ne 1 2\ne 2 3\ne 3 4",
        *(f'{{"{key}": 5, "edges": [[1, 2], [2, 3], [3, 4]]}}' for key in ("n", "nodes", "num_vertices")),
        '{"nodes": {"1": {}, "5": {}}, "edges": [[1, 2], [2, 3], [3, 4]]}',
        nx.to_sparse6_bytes(nx.disjoint_union(nx.path_graph(4), nx.empty_graph(1))),
    ],
)
def test_a_counted_node_with_no_edge_is_refused(text):
    with pytest.raises(InputError):
        graph_spec(text)


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("writer", ["edge list", "GML", "GraphML", "node-link", "DOT", "CSV"])
def test_repeated_edges_are_ignored(kind, writer):
    graph = kind([*EDGES, EDGES[0], EDGES[1][::-1]])
    text = WRITERS[writer](graph) if writer != "CSV" else "".join(f"{a},{b}\n" for a, b in graph.edges())
    for each in (text, text.replace("multigraph 1", ""), text.replace("multigraph 1", "multigraph 0")):
        assert parse_board(graph_spec(each)).edges == tuple(sorted(EDGES))


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ('graph { "a, b" -- {c, "d, e", f} }', "0-1,0-2,0-3"),
        ("graph { subgraph s {b} a -- subgraph s {}; subgraph s {c}; b -- c }", "0-1,1-2"),
        ('graph { subgraph "s" {b} subgraph s {c} a -- subgraph s {} }', "0-1,0-2"),
        ("graph { a -- subgraph {b} subgraph {c} -- b }", "0-1,1-2"),
        ("graph { a -- {b -- c; subgraph s {d}} }", "0-1,0-2,0-3,1-2"),
        ("Node 1 is the hub of these 3 nodes\n1 2\n1 3", "0-1,0-2"),
        ("# across\n0 1\n2 3\n\n# down\n0 2\n1 3", "0-1,0-2,1-3,2-3"),
        ("0 1\n1 2\n2 3\n3 0\n\n0 2\n1 3", "0-1,0-2,0-3,1-2,1-3,2-3"),
        (
            '<graphml><key id="k"/><graph edgedefault="directed"><edge source="a" target="b" directed="false"/>'
            '<edge source="b" target="c"><data key="k">x</data></edge></graph></graphml>',
            "0-1,1-2",
        ),
    ],
)
def test_graphs_in_parts(text, edges):
    assert parse_board(graph_spec(text)).spec == f"graph:[{edges}]"


def test_the_largest_graph6_is_read_and_a_larger_one_is_not_built():
    assert parse_board(graph_spec(nx.to_sparse6_bytes(nx.path_graph(1024)))).size == 1024
    with pytest.raises(InputError, match="no edges"):
        graph_spec("~?O?" + "?" * (1024 * 1023 // 12))
    for text in (":~~~~~~~~", ">>sparse6<<:~}~~", "~?~~" + "~" * 100, ":A" + "N" * 3_000_000):
        with pytest.raises(InputError, match="the limit is 1,024 cells"):
            graph_spec(text)


def test_dot_counts_the_ends_of_an_edge_before_it_joins_them(monkeypatch):
    monkeypatch.setattr("gridhunt_puzzles.boards.board.MAX_CELLS", 3)
    with pytest.raises(InputError, match="has 4 cells"):
        graph_spec("graph { {a b c d} -- {e f g h} }")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("LEDA", "LEDA.GRAPH\nvoid\nvoid\n-2\n2"),
        ("UCINET", "DL n=3\nformat = edgelist1\ndata:\n1 2\n2 3"),
        ("TSPLIB", "DIMENSION : 4\nEDGE_DATA_SECTION\n1 2\n2 3\nEOF"),
        ("GEXF", "\n".join(nx.generate_gexf(TWO[0]))),
        ("digraph6", "&DI?AO?"),
    ],
)
def test_other_formats_are_refused_by_name(name, text):
    with pytest.raises(InputError, match=f"the {name} format is not read"):
        graph_spec(text)
