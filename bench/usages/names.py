"""Prints the identifiers of each Python file named on standard input, as Python's own parser sees them."""

import ast
import json
import sys


def identifiers(tree):
    called = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    renamed = {node.asname: node.name for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname}
    for node in ast.walk(tree):
        use = "call" if id(node) in called else "reference"
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield node.name, node.lineno, "definition"
        elif isinstance(node, ast.Name):
            yield node.id, node.lineno, use
            if node.id in renamed:
                yield renamed[node.id].split(".")[-1], node.lineno, use
        elif isinstance(node, ast.Attribute):
            yield node.attr, node.end_lineno, use
        elif isinstance(node, (ast.arg, ast.keyword)) and node.arg:
            yield node.arg, node.lineno, "reference"
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            yield from ((name, node.lineno, "reference") for name in node.names)
        elif isinstance(node, ast.alias):
            yield from ((name, node.lineno, "import") for name in [*node.name.split("."), node.asname] if name)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from ((name, node.lineno, "import") for name in node.module.split("."))


for path in sys.stdin.read().splitlines():
    try:
        with open(path, "rb") as file:
            print(json.dumps({"path": path, "names": list(identifiers(ast.parse(file.read())))}))
    except SyntaxError:
        pass
