"""Edge and adjacency lists as people type them. A line is skipped only if it cannot be an edge."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import networkx as nx

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.text_files import fields

Row = list[str]  # a node, and the nodes that it is joined to

_TUPLE = r"\(\s*+-?[0-9]++(?:[,;\s]++-?[0-9]++)++\s*+\)"
_NODE = r"\"[^\"\t]++\"|'[^'\t]++'|\w++(?:\.\w++)*+"
_LINK = r"\s*+(?:<?--?>|--|[,;|\u2013\u2014\u2192\u2194])\s*+|-|\s++(?:-\s++)?"
_EDGE = re.compile(
    rf"[\s,;|(\[{{]*+({_NODE})(?:{_LINK})({_NODE})(?:\s*+(?:[,;|)\]}}][\s,;|)\]}}]*+|$)|\s++(?=[0-9]++[-,]))"
)
_LIST = re.compile(rf"\{{?\s*+(?:{_NODE})(?: ?:[\s\[{{]*+|[\s,;]++|$)(?:(?:{_NODE})[\s,;]*+)*+[\s,\]}}]*+")
_COMMENT = re.compile(
    r"(?<![^\W0-9])#.*|(?://|%).*|(?<=[\w)\"'])[ \t,;]{0,8}\{(?:'[^{}]*+)?\}\s*+$"  # comments; networkx's attributes
    r"|(?:\[\w++=|(?<=[0-9]) \[[a-z])[^\[\]]*+\]"
)
LABEL = re.compile(
    r"(?:(?:extra|more|my|the) )?(?:edges?|links?|edge_?list|e|g|graph|adj\w*+) ?(?:=|:(?=\W*+\w++ ?[-,]| ?[0-9])) *+"
    r"(?:(?:nx\.)?Graph(?=\())?|\w++\.add_edge(?:s_from)?(?=\()",
    re.IGNORECASE,
)
_COUNTED = r"(?:nodes|vertices|cells|edges|links)"
_NO_NODES = re.compile(  # dates, times, sizes, counts and the numbers in titles
    r"[0-9]{4}-[0-9-]{5}|\b[0-9]++([/.])[0-9]++\1[0-9]++|\b(?:[0-9]{1,2} [a-z]++ |[0-9]{1,2}, )?(?:19|20)[0-9]{2}\b"
    rf"|\b[0-9]{{1,2}}(?::[0-9]{{2}})++|\b[0-9]++ ?[x\xd7] ?[0-9]++|\b[0-9]++ {_COUNTED}"
    rf"|\b(?:{_COUNTED}|[nm]|graph|board|example|figure|table|version|page|total) ?[:=]? ?[0-9][0-9.]*+(?: of [0-9]++)?"
    r"(?!\W++[0-9]++\b(?! [a-z]))|\b(?:numbered|labell?ed)(?: from)? [01](?: to |\.\.|-)[0-9]++",
    re.IGNORECASE,
)
_STATED_NODES = re.compile(
    r"\b([0-9]++)[ -](?:nodes?|vertices|vertex|cells?)\b|(?:\b|_)(?:nodes|vertices|cells|order|n)[ '\"]*+[:=(]? ?"
    r"([0-9]++)\b(?! ?(?:to|-|\.\.) ?[0-9]| edges)|(?:\b|_)(?:node|vertex|cell)[ (]([0-9]++)",
    re.IGNORECASE,
)
_END = r"(?:source|src|from|start|target|dst|dest|destination|to|end)"
_HEADER = re.compile(rf"(?i){_END}\t{_END}|(\w+?)[ _]?[1a]\t\1[ _]?[2b]|u\tv")


def typed_graph(text: str) -> nx.Graph:
    """Each node has the number of its first `line`."""
    text = re.sub(r"\[\s*+([0-9]++),\s*+([0-9]++)\s*+\]", r"[\1,\2]", text)  # indented JSON
    text = re.sub(r'(?m)"([0-9]++[ -]++[0-9]++)"|^"([0-9]++, ?[0-9]++)"$', r"\1\2", text)  # an edge in one field
    whole = dict(enumerate(text.split("\n"), start=1))
    lines = {number: _COMMENT.sub("", line).strip() for number, line in whole.items()}
    lines = _with_tuples_quoted(lines, bool(re.search(r"\) \{", text)))
    lines = {number: line.strip(",; \t") for number, line in lines.items() if re.search(r"\w", line)}
    delimiter = next((sign for sign in "\t;, " if _is_table(list(lines.values()), sign)), None)
    found = {n: [fields(line, delimiter)] if delimiter else _rows(line, len(lines) == 1) for n, line in lines.items()}
    found = {number: [list(map(name_of, row)) for row in rows] for number, rows in found.items()}
    numbered = {number: rows for number, rows in found.items() if "".join(chain(*rows)).isdecimal()}
    titles: dict[int, str] = {}
    if any(len(row) > 1 for rows in numbered.values() for row in rows):
        first, last = min(numbered), max(numbered)  # text between edges may be another graph's title
        titles = {n: line for n, line in lines.items() if not first <= n <= last and _is_prose(line, n < first)}
        found = {n: numbered.get(n, []) for n in found if n not in titles}
    elif found and _HEADER.fullmatch("\t".join(name for row in found[min(found)] for name in row)):
        header, *others = (row for rows in found.values() for row in rows)
        if not any(header[0] in row for row in others):
            del found[min(found)]
    listed = _is_adjacency_list([row for rows in found.values() for row in rows])
    colons = bool(numbered) or all(":" in lines[number] for number in found)  # among names, one may be a note
    for number, rows in found.items():
        if not rows or not (listed or (colons and ":" in lines[number]) or all(len(row) == 2 for row in rows)):
            raise InputError(
                f"line {number}: {quoted(whole[number].strip())} is not an edge: keep one graph in the file, "
                "write an edge as two numbers or two names with no weight, and start a comment with #"
            )
    if _starts_with_counts(found):
        del found[min(found)]
    graph = _joined(row for rows in found.values() for row in rows)
    nx.set_node_attributes(graph, {node: n for n in reversed(found) for row in found[n] for node in row}, "line")
    if not listed:
        _check_one_graph(found, lines, in_order(graph))
    return check_stated_nodes(graph, "\n".join(titles.values()))


def _joined(rows: Iterable[Row]) -> nx.Graph:
    return nx.parse_adjlist(map("\t".join, rows), comments="\n", delimiter="\t")


def in_order(names: Iterable[str]) -> list[str]:
    """With v2 before v10."""
    return sorted(names, key=lambda name: (re.sub(r"[0-9]++", lambda number: number[0].zfill(20), name), name))


def check_stated_nodes(graph: nx.Graph, text: str) -> nx.Graph:
    """A node with no edge, or a misspelt one, shows only against a title or a field that names or counts the nodes."""
    for stated in _STATED_NODES.finditer(text):
        count, node = stated[1] or stated[2], stated[3]
        if count not in (None, str(len(graph))) or (node and node not in graph):
            raise InputError(f"the file states {quoted(stated[0])}, but its edges join {len(graph)} nodes")
    return graph


def _check_one_graph(found: dict[int, list[Row]], lines: dict[int, str], names: list[str]) -> None:
    """Of the lists between blank lines, comments and brackets, only one may be a whole graph with the first nodes."""
    heads = Counter(rows[0][0] for number, rows in found.items() if ":" in lines[number])
    parts: dict[int, list[Row]] = {}
    for number, rows in found.items():
        if len(rows[0]) > 2 and heads[rows[0][0]] > 1:
            raise InputError(f"line {number}: node {quoted(rows[0][0])} has two lists: keep one graph in the file")
        if number - 1 not in found or re.match(r"(?:\w++ ?= ?)?[\[{][\[({]", lines[number]):
            parts[number] = part = []
        part += rows
    graphs = {number: _joined(rows) for number, rows in parts.items() if len(rows) > 1}
    whole = [n for n, each in graphs.items() if set(each) == set(names[: max(3, len(each))]) and nx.is_connected(each)]
    if len(whole) > 1:
        raise InputError(f"line {whole[1]}: a second graph seems to start here: keep one, or join the two lists")


def _starts_with_counts(found: dict[int, list[Row]]) -> bool:
    """Whether the first line gives the numbers of nodes and edges, as it does in programming contests."""
    first, *rest = [row for rows in found.values() for row in rows] or [[]]
    nodes = {node for row in rest for node in row}
    if first[1:] != [str(len(rest))] or len(found[min(found)]) > 1 or not re.fullmatch("[0-9]{1,9}", first[0]):
        return False
    cells = {str(cell) for cell in range("0" not in nodes, len(nodes | set(first)) + ("0" not in nodes))}
    like_an_edge = first[0] != first[1] and nodes & set(first) and nodes | set(first) == cells
    if like_an_edge and int(first[0]) >= len(nodes):  # if greater, they count a node that has no edge
        raise InputError(
            f"line {min(found)}: {' '.join(first)} may be an edge, or the numbers of nodes and edges: "
            "move an edge down, or put # before the numbers"
        )
    return int(first[0]) == len(nodes)


def name_of(node: object) -> str:
    """Without quotes, and one spelling for each number or tuple."""
    name = unicodedata.normalize("NFKC", str(tuple(node) if isinstance(node, list) else node))
    name = " ".join(re.sub(r"^([\"'])(.*)\1$", r"\2", name).split())
    return name.replace(" ", "") if name.startswith("(") else re.sub(r"^0*([0-9]+?)(?:\.0++)?$", r"\1", name)


def _rows(line: str, alone: bool) -> list[Row]:
    """Empty if the line is neither edges nor one node's list."""
    if (label := LABEL.match(line)) and not re.match(r"(?i)[eg]:", line):  # E and G may be nodes
        line = re.sub(r"^[0-9]++$", "", line[label.end() :])  # one number is a count
    rows, position = [], 0
    while edge := _EDGE.match(line, position):
        rows.append([edge[1], edge[2]])
        position = edge.end()
    if position == len(line) and (alone or not re.fullmatch(r"\w++([,;])\w++(?:\1\w++)++", line)):
        return rows
    return [re.findall(_NODE, line)] if _LIST.fullmatch(line) else []


def _with_tuples_quoted(lines: dict[int, str], has_attributes: bool) -> dict[int, str]:
    """`(0, 1) (0, 2)` is two edges, or one between nodes that are named by their coordinates."""
    tuples = {n: found for n, line in lines.items() if (found := re.findall(_TUPLE, line))}
    between = {re.sub(_TUPLE, "", lines[number]).strip() for number in tuples}
    pairs = {len(found) for found in tuples.values()} == {2}
    linked = pairs and all(re.fullmatch(r"<?-++>?", signs) for signs in between)
    bare = between <= {"", ",", ";"} and 1 < len(tuples) < sum(map(len, tuples.values()))
    no_edge = any(re.search(r"\( ?([0-9]++), ?\1 ?\)|,[^)]*,", each) for found in tuples.values() for each in found)
    headed = all(re.match(rf"{_TUPLE} ?:", lines[number]) for number in tuples)
    if linked or headed or (bare and (no_edge or has_attributes or _is_adjacency_list(list(tuples.values())))):
        return {n: re.sub(_TUPLE, r'"\g<0>"', line) for n, line in lines.items()}
    if bare and pairs:
        raise InputError(
            f"line {min(tuples)}: {quoted(lines[min(tuples)])} may be two edges, or one between nodes that are named "
            "by pairs: write an edge a line, or put -- between such nodes"
        )
    return lines


def _is_table(lines: list[str], delimiter: str) -> bool:
    """Whether these are two columns of names, which may hold any sign."""
    if not lines or not all(delimiter in line and not re.match(r"\W*+[0-9]|[(\[{]|\w++ ?[:=]", line) for line in lines):
        return False
    rows = [fields(line, delimiter) for line in lines]
    names = [name for row in rows for name in row]
    edges = len(set(names)) == len(names) and all(map(_EDGE.fullmatch, names))  # as in A-B, A-C
    return all(len(row) == 2 and re.search(r"\w", row[1]) for row in rows) and not edges


def _is_prose(line: str, before_the_edges: bool) -> bool:
    """Words, and not an edge with a typo, a label or a note."""
    rest = line if "isolated" in line.lower() else _NO_NODES.sub(" title title ", line)
    numbers, words = re.findall(r"\b[0-9]++\b", rest), re.findall(r"\b[^\W0-9_]\w", rest)
    if not numbers:
        return before_the_edges or not re.fullmatch(r"\W*+\w{1,2}\W++\w{1,2}\W*+", line)
    like_data = re.search(r"(?i)[,;\t][0-9]{1,3}$|^\W*+[0-9]++[,;\t]|isolat|lone", rest)
    return before_the_edges and len(numbers) == 1 and len(words) > 1 and not like_data


def _is_adjacency_list(rows: list[Row]) -> bool:
    """Each node starts one line. If all lines have three fields, the last may be a weight unless the lists agree."""
    heads = Counter(row[0] for row in rows)
    if set(heads.values()) != {1} or not all(name in heads for row in rows for name in row):
        return False
    edges = {(row[0], other) for row in rows for other in row[1:]}
    return any(len(row) != 3 for row in rows) or all((b, a) in edges for a, b in edges)
