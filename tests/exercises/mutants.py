"""Small changes to a right answer, as wrong answers that nobody listed.

`python -m tests.exercises.mutants [NAME ...]` prints those that the grader passes, to be read one by one.
"""

import ast
import copy
import signal
import sys

from ratelimit_lab import exercises
from ratelimit_lab.exercises.source import build, source_of

SWAPS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Eq],
    ast.Gt: [ast.GtE, ast.NotEq],
    ast.GtE: [ast.Gt, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE],
    ast.NotEq: [ast.Eq],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}


def changes(node):
    """Each thing that could stand in the place of `node`."""

    def but(**fields):
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    match node:
        case ast.Compare(ops=[op]):
            yield from (but(ops=[other()]) for other in SWAPS.get(type(op), []))
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (but(op=other()) for other in SWAPS.get(type(op), []))
        case ast.Constant(value=bool() as value):
            yield ast.Constant(not value)
        case ast.Constant(value=int() | float() as value):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Call(func=ast.Name(id="min" | "max"), args=[_, _] as both):
            yield from both
        case ast.While(test=test, body=body):
            yield ast.If(test, body, [])
        case ast.Name(id="cost" | "permits", ctx=ast.Load()):
            yield ast.Constant(1)
        case ast.Name(id="now", ctx=ast.Load()):
            yield ast.parse("int(now)", mode="eval").body
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.If):
        yield ast.Pass()


def mutants(source):
    """(what was changed, the changed source) for every change inside a function's body."""
    tree = ast.parse(source)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for node in [node for function in functions for statement in function.body for node in ast.walk(statement)]:
        for change in changes(node):
            changed = copy.deepcopy(tree, {id(node): change})
            before, after = (ast.unparse(ast.fix_missing_locations(each)).split("\n")[0] for each in (node, change))
            yield f"line {node.lineno}: {before}  ->  {after}", ast.unparse(changed)


def survives(exercise, source):
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1.5)  # a mutant may loop for ever
    try:
        return exercise.examine(build(source)).passed
    except KeyboardInterrupt:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    tried = survived = 0
    for name in sys.argv[1:] or exercises.names():
        exercise = exercises.get(name)
        exercise.judge.prepare()
        exercise.mistakes = ()  # naming them takes time
        for what, source in [] if name == "lua_limiter" else mutants(source_of(exercise.reference)):
            tried += 1
            if survives(exercise, source):
                survived += 1
                print(name, what, flush=True)
    print(f"{survived} of {tried} mutants survived")
