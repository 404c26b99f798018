"""What one of our modules says, apart from its comments, docstrings and formatting."""

import ast
import functools
from hashlib import sha256
from pathlib import Path
from typing import Any

from pushback.errors import UserError
from pushback.storage.digests import digest, digest_value, remembered

PACKAGE = Path(__file__).parent.parent


def file_of(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@functools.cache
def tree_of(file: Path) -> ast.Module:
    return _parsed(file.read_bytes(), file)


def syntax_digest(file: Path) -> str:
    """The same under every version of Python, which `ast.dump` is not."""
    return _findings(file)["digest"]


def modules_named_in(file: Path) -> set[str]:
    """As text, as in import_module("pushback.stats.auroc")."""
    return set(_findings(file)["named"])


@functools.cache
def _findings(file: Path) -> dict[str, Any]:
    """Remembered by the file's content, since walking every module's tree would take a third of a short call."""
    content = file.read_bytes()

    def find() -> dict[str, Any]:
        tree = _parsed(content, file)
        constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
        named = [text for text in constants if isinstance(text, str) and text.startswith("pushback.")]
        return {"digest": digest_value(_plain(tree)), "named": named}

    return remembered([digest(Path(__file__)), sha256(content).hexdigest()], find)


def _parsed(content: bytes, file: Path) -> ast.Module:
    try:
        return ast.parse(content, file)
    except SyntaxError as error:
        raise UserError(f"Syntax error in {file}, line {error.lineno}: {error.msg}") from error


def _plain(node: Any) -> Any:
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.AST):
        # Newer versions of Python add fields, which are empty in code that does not use them.
        fields = {name: _plain(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {name: value for name, value in fields.items() if value not in (None, [])}]
    if isinstance(node, list):
        return [_plain(item) for item in node if not _is_docstring(item)]
    return node


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
