"""Generate mutants: copies of a solution that each differ from it by one small fault."""

import ast
import copy
from dataclasses import dataclass

MAX_ITERATIONS = 2000
OPERATOR_SWAPS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Lt: [ast.Gt, ast.LtE],
    ast.LtE: [ast.GtE, ast.Lt],
    ast.Gt: [ast.Lt, ast.GtE],
    ast.GtE: [ast.LtE, ast.Gt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
FUNCTION_SWAPS = {
    "all": "any",
    "argmax": "argmin",
    "argmin": "argmax",
    "ceil": "floor",
    "max": "min",
    "maximum": "minimum",
    "mean": "sum",
    "median": "mean",
    "min": "max",
    "minimum": "maximum",
    "std": "var",
    "sum": "mean",
    "var": "std",
}
# The functions that mutated code calls.
PRELUDE = f"""
import copy as _copy
_first_values, _iterations = {{}}, iter(range({MAX_ITERATIONS}))
def _fix(value):
    return _copy.deepcopy(_first_values.setdefault("value", _copy.deepcopy(value)))
def _fill(value, constant):
    return np.full_like(value, constant) if np.ndim(value) else type(value)(constant)
def _limit(condition):
    next(_iterations)
    return condition
"""


@dataclass(frozen=True)
class Mutant:
    description: str
    code: str


def generate_mutants(solution, *, mutate_operands):
    """Yield each mutant. `mutate_operands` also drops operands and adds 1 to constants."""
    for index, node in enumerate(ast.walk(ast.parse(solution))):
        for description, replacement in _mutate_node(node, mutate_operands):
            tree = ast.parse(solution)
            target = list(ast.walk(tree))[index]
            mutated = _Replace(target, replacement).visit(tree)
            yield Mutant(description, PRELUDE + ast.unparse(ast.fix_missing_locations(mutated)))


class _Replace(ast.NodeTransformer):
    """Replaces one node, and limits `while` loops, which a mutation can make infinite."""

    def __init__(self, target, replacement):
        self.target, self.replacement = target, replacement

    def visit(self, node):
        if node is self.target:
            return self.replacement
        self.generic_visit(node)
        if isinstance(node, ast.While):
            node.test = _parse_expression(f"_limit({ast.unparse(node.test)})")
        return node


def _mutate_node(node, mutate_operands):
    if isinstance(node, ast.FunctionDef):
        yield from _mutate_parameters(node)
    elif isinstance(node, ast.Return):
        yield f"drop return: {ast.unparse(node.value)}", ast.Expr(node.value)
    elif isinstance(node, ast.Assert):
        yield f"drop assert: {ast.unparse(node.test)}", ast.Expr(node.test)
    elif _is_size(node):
        yield f"fix {ast.unparse(node)}", _parse_expression(f"_fix({ast.unparse(node)})")
    else:
        operands = _list_operand_replacements(node) if mutate_operands else []
        for replacement in [*_list_replacements(node), *operands]:
            yield f"{ast.unparse(node)} -> {ast.unparse(replacement)}", replacement


def _mutate_parameters(function):
    """Fix each parameter at its value in the first call, or ignore it in favour of 0 or 1."""
    for name in (argument.arg for argument in function.args.args):
        values = {f"fix {name}": f"_fix({name})"}
        values |= {f"ignore {name}, using {c}": f"_fill({name}, {c})" for c in (0, 1)}
        if name == "rng":
            values = {
                "global np.random for rng": "np.random",
                "own unseeded generator for rng": "np.random.default_rng(np.random.randint(2**31))",
                "own seeded generator for rng": "np.random.default_rng(0)",
            }
        for description, value in values.items():
            body = [*ast.parse(f"{name} = {value}").body, *function.body]
            yield f"{function.name}: {description}", _copy_node(function, body=body)


def _list_replacements(node):
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        return [_copy_node(node, op=op()) for op in OPERATOR_SWAPS.get(type(node.op), [])]
    if isinstance(node, ast.Compare):
        swaps = OPERATOR_SWAPS.get(type(node.ops[0]), [])
        return [_copy_node(node, ops=[op(), *node.ops[1:]]) for op in swaps]
    if isinstance(node, ast.UnaryOp):
        return [node.operand]
    if isinstance(node, ast.Call):
        return _mutate_call(node)
    return []


def _list_operand_replacements(node):
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        return [ast.Constant(node.value + 1)]
    return []


def _mutate_call(call):
    """Drop a keyword argument, drop `abs` or `sqrt`, or call a similar function."""
    replacements = [
        _copy_node(call, keywords=[k for k in call.keywords if k is not dropped])
        for dropped in call.keywords
        if dropped.arg not in ("rcond", "atol")  # These set only a rounding tolerance.
    ]
    owner, dot, name = ast.unparse(call.func).rpartition(".")
    if name in ("abs", "sqrt"):
        replacements.append(call.args[0])
    if name == "default_rng":
        replacements.append(_parse_expression("np.random"))
    if name in FUNCTION_SWAPS:
        function = _parse_expression(owner + dot + FUNCTION_SWAPS[name])
        replacements.append(_copy_node(call, func=function))
    return replacements


def _is_size(node):
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) == "len"
    return isinstance(node, ast.Attribute) and node.attr == "shape"


def _copy_node(node, **fields):
    copied = copy.copy(node)
    vars(copied).update(fields)
    return copied


def _parse_expression(source):
    return ast.parse(source, mode="eval").body
