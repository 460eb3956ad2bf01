"""A plug-in's source: running its file, saying where it went wrong, and the digest to which its proofs are tied."""

import ast
import hashlib
import importlib
import symtable
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

running: list[Path] = []  # the files that are being run now
_OURS = (Path(__file__).parents[1], Path(importlib.__file__).parent)


def module_of(file: Path, only: str = "") -> ModuleType:
    """Once for each text that the file has had. Of a script, it runs `only` what one class needs."""
    text = file.read_bytes()
    name = f"{file.stem}_{hashlib.sha256(repr((file, text, only)).encode()).hexdigest()[:12]}".replace(".", "_")
    if name not in sys.modules:
        tree = ast.parse(text, file)  # an import could take stale bytecode
        tree.body = needed_by(only, tree.body) if only else tree.body
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        sys.path += {str(file.parent)}.difference(sys.path)  # for the modules beside it
        running.append(file)
        try:
            exec(compile(tree, file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        finally:
            running.pop()
    return sys.modules[name]


def needed_by(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Those that set or change this name, or any that they read. Of two definitions, the later counts."""
    latest = {node.name: node for node in statements if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    statements = [node for node in statements if latest.get(getattr(node, "name", ""), node) is node]
    needed, kept = {name, "sys"}, set[ast.stmt]()  # `sys.path` may matter to the imports
    while more := [node for node in statements if node not in kept and needed & _changed_by(node)]:
        kept.update(more)
        needed.update(*(_globals_in(symtable.symtable(ast.unparse(node), "", "exec")) for node in more))
    return [node for node in statements if node in kept]


def _changed_by(node: ast.AST) -> set[str]:
    match node:
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name) | ast.Name(name, ast.Store()):
            return {name}
        case ast.alias(name, alias):
            return {"sys" if name == "*" else alias or name.partition(".")[0]}
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return {ast.unparse(node).replace("[", ".").partition(".")[0]}
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "insert" | "add" | "update" | "sort"))):
            return {ast.unparse(owner).replace("[", ".").partition(".")[0]}
        case ast.comprehension():
            return set()
    return set().union(*map(_changed_by, ast.iter_child_nodes(node)))


def _globals_in(table: symtable.SymbolTable) -> set[str]:
    own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()}
    return own.union(*map(_globals_in, table.get_children()))


def source_files(definition: type) -> list[Path]:
    """Of the class and its bases: their modules or whole packages, and whatever they import from beside them."""
    pending, found = [], set[Path]()
    for base in definition.__mro__:
        if file := getattr(sys.modules.get(base.__module__), "__file__", None):
            path = Path(file).resolve()
            depth = base.__module__.count(".") + (path.stem == "__init__")
            pending.append(path.parents[depth - 1] if depth else path)
    while pending:
        top = pending.pop()
        for path in top.rglob("*.py") if top.is_dir() else [top]:
            if path not in found and path.suffix == ".py" and not _is_library(top):
                found.add(path)
                pending += _imported(path, top.parent)
    return sorted(found)


def digest_of(definition: type) -> str:
    """The same wherever the files lie, and whichever line endings they have."""
    texts = sorted(path.read_bytes().splitlines() for path in source_files(definition))
    return hashlib.sha256(repr((definition.__qualname__, texts)).encode()).hexdigest()[:12]


def _is_library(top: Path) -> bool:
    ours = ("gridhunt", "gridhunt_families")
    return (top.is_dir() and top.name in ours) or top == Path(ast.__file__).resolve().with_name(top.name)


def _imported(file: Path, folder: Path) -> Iterator[Path]:
    """Another installed package is a library, and no part of the rules."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
            for name in filter(None, (name.partition(".")[0] for name in names)):
                if (folder / f"{name}.py").is_file():
                    yield folder / f"{name}.py"
                elif (folder / name).is_dir() and not folder.name.endswith("-packages"):
                    yield folder / name


def described(error: BaseException) -> str:
    """One line, which ends with the last place in the plug-in's code that the error passed."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_file()]
    outside = [frame for frame in frames if not any(map(Path(frame.filename).is_relative_to, _OURS))]
    place = f" ({Path(outside[-1].filename).name}, line {outside[-1].lineno})" if outside else ""
    is_fixed = "'tuple' object does not support" in str(error)
    hint = ": what __init__ sets cannot change, so set it in start()" if is_fixed else ""
    return " ".join(f"{type(error).__name__}: {error}{hint}".split())[:300] + place
