"""Rewrites a plug-in's methods as functions for numba. It refuses whatever it does not know to mean the same there.

Every function takes `self`, which holds three addresses: of the context, the state and the list of moves. Attributes
become lists at fixed offsets, and arithmetic becomes calls that check for overflow.
"""

import ast
import builtins
import inspect
import itertools
import math
import textwrap
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

from gridhunt_families.plugins.api import Placement
from gridhunt_kernels.general.compiler.layout import Layout, Uncompilable
from gridhunt_puzzles.boards import Board

_PLAIN: tuple[Any, ...] = (range, len, min, max, float, bool, enumerate, zip, sorted, list)
_PLAIN += (math.sqrt, math.exp, math.log, math.log2, math.hypot, math.gcd)
_OF_SMALL = (abs, int, divmod, math.floor, math.ceil)  # which are exact if their first argument is small enough
BUILTINS = {f"_builtin_{function.__name__}": function for function in (*_PLAIN, *_OF_SMALL)}
_LIST_METHODS = ("append", "pop", "sort", "count")
_OPERATORS: dict[type, str] = {
    ast.Add: "_ops.add(self, {line}, A, B)",
    ast.Sub: "_ops.subtract(self, {line}, A, B)",
    ast.Mult: "_ops.multiply(self, {line}, A, B)",
    ast.Pow: "_ops.power(self, {line}, A, B)",
    ast.Div: "_ops.float_exact(self, {line}, A) / _ops.float_exact(self, {line}, B)",
    ast.FloorDiv: "_ops.small(self, {line}, A) // B",
    ast.Mod: "_ops.small(self, {line}, A) % B",
    ast.LShift: "_ops.multiply(self, {line}, A, 1 << _ops.shift(self, {line}, B))",
    ast.RShift: "A >> _ops.shift(self, {line}, B)",
}
_EXTREME = "assert _count; return _best"
_FOLDS: dict[object, tuple[str, str, str]] = {  # before the loops, in them, and after them
    sum: ("_total = 0", "_total = _total + A", "return _total"),
    any: ("pass", "if A: return True", "return False"),
    all: ("pass", "if not A: return False", "return True"),
    min: ("_best = _count = 0", "_it = A; _best = min(_best, _it) if _count else _it; _count = 1", _EXTREME),
    max: ("_best = _count = 0", "_it = A; _best = max(_best, _it) if _count else _it; _count = 1", _EXTREME),
}
_UNCHANGED: tuple[type, ...] = (ast.For, ast.While, ast.Break, ast.Continue, ast.Pass, ast.Return, ast.Expr, ast.If)
_UNCHANGED += (ast.List, ast.ListComp, ast.comprehension, ast.Subscript, ast.Compare, ast.BoolOp, ast.UnaryOp)
_UNCHANGED += (ast.IfExp, ast.Tuple, ast.BinOp, ast.expr_context, ast.boolop, ast.cmpop, ast.unaryop, ast.operator)
_VARIES = object()


def _code(template: str, at: Any, **holes: Any) -> Any:
    """The template's statements at this node's line, with its holes filled."""

    class Filler(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            if isinstance(node, ast.Name) and node.id in holes:
                return holes[node.id]
            node.lineno, node.end_lineno, node.col_offset, node.end_col_offset = at.lineno, at.lineno, 0, 0
            return self.generic_visit(node)

    return Filler().visit(ast.parse(template.format(line=at.lineno))).body


def _value(template: str, at: Any, **holes: Any) -> Any:
    return _code(template, at, **holes)[0].value


def _stored(*nodes: ast.AST) -> set[str]:
    names = (name for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


class Translation:
    def __init__(self, puzzle: object, layout: Layout) -> None:
        self.puzzle, self.layout = puzzle, layout
        self.functions: list[tuple[str, ast.FunctionDef]] = []  # each with its file
        self.numbers = itertools.count()  # for new names
        self._names: dict[object, str] = {}

    def name_of(self, function: Any, *, lists_moves: bool = False) -> str:
        """Translates a function or a bound method, if it has not been."""
        if (function, lists_moves) not in self._names:
            name = self._names[function, lists_moves] = f"_{function.__name__.strip('<>')}_{len(self._names)}"
            _Function(self, function, lists_moves).translate(name)
        return self._names[function, lists_moves]


class _Function(ast.NodeTransformer):
    def __init__(self, whole: Translation, function: Any, lists_moves: bool) -> None:
        self._whole, self._function, self._lists_moves = whole, function, lists_moves
        code = function.__code__
        self._file, self._line, self._locals = code.co_filename, code.co_firstlineno, {*code.co_varnames}
        self._locals.update(code.co_cellvars)
        self._self = code.co_varnames[0] if isinstance(function, MethodType) else None

    def translate(self, name: str) -> None:
        try:
            (node,) = ast.parse("if 1:\n" + textwrap.indent(inspect.getsource(self._function), " ")).body[0].body  # type: ignore[attr-defined]
        except (OSError, SyntaxError, ValueError):
            raise self._refusal("a function whose source is not at hand") from None
        ast.increment_lineno(node, self._line - 2)
        if not isinstance(node, ast.FunctionDef) or hasattr(self._function, "__wrapped__"):
            raise self._refusal("a lambda or a decorated function")
        self._locals |= _stored(node)
        self._define(name, list(inspect.signature(self._function).parameters), node.body, node)

    def _define(self, name: str, parameters: list[str], body: list[Any], at: Any) -> None:
        (node,) = _code(f"def {name}(self, {', '.join(parameters)}): pass", at)
        node.body = self._block(body)
        self._whole.functions.append((self._file, ast.fix_missing_locations(node)))

    def _block(self, statements: list[Any]) -> list[Any]:
        module = ast.Module(statements, [])
        super().generic_visit(module)
        return module.body or [ast.Pass()]

    def _refusal(self, what: str) -> Uncompilable:
        return Uncompilable(f"{Path(self._file).name}, line {self._line}: {what} cannot be compiled")

    def visit(self, node: Any) -> Any:
        self._line = getattr(node, "lineno", self._line)
        return super().visit(node)

    def generic_visit(self, node: Any) -> Any:
        if not issubclass(type(node), _UNCHANGED):
            raise self._refusal(f"`{ast.unparse(node).splitlines()[0][:60]}`")
        return super().generic_visit(node)

    def _field(self, node: Any) -> str | None:
        match node:
            case ast.Attribute(ast.Name(self._self), field) if field in self._whole.layout.fields:
                return field
        return None

    def _fixed(self, node: Any) -> Any:
        """The value of an expression that is the same in every position, or else _VARIES."""
        match node:
            case ast.Constant(value):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                return -value
            case ast.Name(self._self):
                return self._whole.puzzle
            case ast.Attribute(ast.Call(ast.Name("super"), []), name):
                return getattr(super(self._fixed(ast.Name("__class__")), self._whole.puzzle), name, _VARIES)
            case ast.Name(name) if name not in self._locals:
                closure = zip(self._function.__code__.co_freevars, self._function.__closure__ or (), strict=True)
                known = vars(builtins) | self._function.__globals__ | {key: cell.cell_contents for key, cell in closure}
                return known.get(name, _VARIES)
            case ast.Attribute(owner, name) if not self._field(node):
                owner = self._fixed(owner)
                if owner is self._whole.puzzle and isinstance(getattr(type(owner), name, None), property):
                    return _VARIES
                if owner is self._whole.puzzle or isinstance(owner, Board | ModuleType | type):
                    return getattr(owner, name, _VARIES)
        return _VARIES

    def _constant(self, node: Any) -> Any:
        value = self._fixed(node)
        if value is None or type(value) in (bool, float) or (type(value) is int and abs(value) < 2**63):
            return ast.copy_location(ast.Constant(value), node)
        if (table := self._whole.layout.table(value)) is None:
            raise self._refusal(f"`{ast.unparse(node)[:60]}`, which is no 64-bit number or list of them,")
        return _value(f"{table}(self)", node)

    visit_Constant = _constant

    def visit_Name(self, node: ast.Name) -> Any:
        return node if node.id in self._locals - {self._self, "self"} else self._constant(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if field := self._field(node):
            place, is_list = self._whole.layout.fields[field]
            found = _value(f"{place}(self){'' if is_list else '[0]'}", node)
            if isinstance(node.ctx, ast.Load) or not is_list:
                found.ctx = node.ctx
                return found
        if not isinstance(node.ctx, ast.Load):
            raise self._refusal(f"replacing `{ast.unparse(node)}`")
        getter = getattr(type(self._whole.puzzle), node.attr, None)
        if self._fixed(node.value) is self._whole.puzzle and isinstance(getter, property) and getter.fget:
            return _value(f"{self._whole.name_of(MethodType(getter.fget, self._whole.puzzle))}(self)", node)
        return self._constant(node)

    def visit_If(self, node: Any) -> Any:
        if (test := self._fixed(node.test)) is _VARIES:
            return self.generic_visit(node)
        chosen = node.body if test else node.orelse
        return self._block(chosen) if isinstance(chosen, list) else self.visit(chosen)

    visit_IfExp = visit_If

    def visit_Compare(self, node: ast.Compare) -> Any:
        for operation, other in zip(node.ops, node.comparators, strict=True):
            if isinstance(operation, ast.Is | ast.IsNot) and self._fixed(other) is not None:
                raise self._refusal("`is`, except with None,")
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        template = _OPERATORS.get(type(node.op))
        return _value(template, node, A=node.left, B=node.right) if template else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return self.generic_visit(node)
        if self._fixed(node) is not _VARIES:
            return self._constant(node)
        template = {ast.USub: "0 - A", ast.UAdd: "0 + A", ast.Invert: "-1 - A"}[type(node.op)]
        return self.visit(_value(template, node, A=node.operand))

    def visit_Assign(self, node: ast.Assign) -> Any:
        """As Python does: the value first, and then each target from the left."""
        statements = _code(f"{(value := self._fresh())} = A", node, A=self.visit(node.value))
        pending = [(target, value) for target in node.targets]
        while pending:
            target, value = pending.pop(0)
            if isinstance(target, ast.Tuple | ast.List):
                pending[:0] = parts = [(part, self._fresh()) for part in target.elts]
                statements += _code(f"{', '.join(name for _, name in parts)}, = {value}", node)
            elif isinstance(target := self.visit(target), ast.Subscript):
                template = f"{(items := self._fresh())} = A; {items}[B] = _ops.storable({items}, {value})"
                statements += _code(template, node, A=target.value, B=target.slice)
            else:
                statements += _code(f"A = {value}", node, A=target)
        return statements

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        place, statements = ast.unparse(node.target), []
        if isinstance(node.target, ast.Subscript):  # its parts are evaluated once
            items, index = self._fresh(), self._fresh()
            statements = _code(f"{items} = A; {index} = B", node, A=node.target.value, B=node.target.slice)
            place = f"{items}[{index}]"
        new = ast.copy_location(ast.BinOp(_value(place, node), node.op, node.value), node)
        return self._block(statements + _code(f"{place} = A", node, A=new))

    def _fresh(self) -> str:
        self._locals.add(name := f"_{next(self._whole.numbers)}")
        return name

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node))

    def visit_Assert(self, node: ast.Assert) -> Any:
        return _code("if not A: raise ValueError", node, A=self.visit(node.test))

    def visit_Raise(self, node: ast.Raise) -> Any:
        return _code("raise ValueError", node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Constant():
                return ast.Pass()
            case ast.Yield(move) if move and self._lists_moves:
                return _code("_list_move(self, A)", node, A=self.visit(move))
            case ast.YieldFrom(moves) if self._lists_moves:
                return self._block(self._loops(moves, "yield A"))
        return self.generic_visit(node)

    def visit_Return(self, node: ast.Return) -> Any:
        if self._lists_moves and node.value:
            return self._block([*self._loops(node.value, "yield A"), *_code("return", node)])
        return self.generic_visit(node)

    def _loops(self, items: Any, template: str) -> Any:
        """Statements that run the template on each item."""
        suffix = self._fresh()
        if isinstance(items, ast.List | ast.Tuple):
            return [statement for item in items.elts for statement in _code(template, items, A=item)]
        if not isinstance(items, ast.GeneratorExp | ast.ListComp):
            items = _value(f"(_each{suffix} for _each{suffix} in A)", items, A=items)
        own = _stored(*(loop.target for loop in items.generators))
        for name in set(ast.walk(items)).difference(ast.walk(items.generators[0].iter)):
            if isinstance(name, ast.Name) and name.id in own:  # the function may have a variable of that name
                name.id += suffix
                self._locals.add(name.id)
        body = _code(template, items, A=items.elt)
        for loop in reversed(items.generators):
            for test in reversed(loop.ifs):
                body = [ast.copy_location(ast.If(test, body, []), items)]
            body = [ast.copy_location(ast.For(loop.target, loop.iter, body, []), items)]
        return body

    def visit_Call(self, node: ast.Call) -> Any:
        callee = self._fixed(node.func)
        is_own_method = isinstance(callee, MethodType) and callee.__self__ is self._whole.puzzle
        if is_own_method or isinstance(callee, FunctionType):
            return self._call(node, callee)
        if any(callee is fold for fold in _FOLDS) and len(node.args) == 1:
            return self._fold(node, callee)
        node.args = [self.visit(argument) for argument in node.args]
        if any(callee is plain for plain in (*_PLAIN, *_OF_SMALL)) and node.args and not node.keywords:
            if callee in _OF_SMALL:
                node.args[0] = _value("_ops.small(self, {line}, A)", node, A=node.args[0])
            node.func = _value(f"_builtin_{callee.__name__}", node)
            return node
        if isinstance(node.func, ast.Attribute) and node.func.attr in _LIST_METHODS and not node.keywords:
            node.func.value = self.visit(node.func.value)
            return node
        raise self._refusal(f"a call of `{ast.unparse(node.func)}` like this")

    def _call(self, node: ast.Call, callee: Any) -> Any:
        try:
            bound = inspect.signature(callee).bind(*node.args, **{str(key.arg): key.value for key in node.keywords})
        except TypeError:
            raise self._refusal("a call with the wrong arguments") from None
        bound.apply_defaults()
        if getattr(callee, "__func__", None) in (Placement.add, Placement.remove):
            return ast.copy_location(ast.Constant(None), node)
        call = _value(f"{self._whole.name_of(callee)}(self)", node)
        for argument in bound.arguments.values():
            known = argument if isinstance(argument, ast.AST) else ast.copy_location(ast.Constant(argument), node)
            call.args.append(self.visit(known))
        return call

    def _fold(self, node: ast.Call, fold: Any) -> Any:
        """A call of a new function, with a loop in place of `sum`, `any`, `all`, `min` or `max`."""
        first, each, last = _FOLDS[fold]
        if [keyword.arg for keyword in node.keywords] not in ([], ["default"]):
            raise self._refusal(f"a call of `{fold.__name__}` like this")
        body = [*_code(first, node), *self._loops(node.args[0], each)]
        for keyword in node.keywords:
            body += _code("if not _count: return A", node, A=keyword.value)
        named = {name.id for statement in body for name in ast.walk(statement) if isinstance(name, ast.Name)}
        given = sorted(named & self._locals - _stored(*body) - {self._self})
        self._locals |= _stored(*body)
        self._define(name := f"_fold{next(self._whole.numbers)}", given, body + _code(last, node), node)
        return _value(f"{name}(self, {', '.join(given)})", node)
