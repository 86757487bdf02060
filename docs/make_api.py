"""Write api.md from the signatures and docstrings of the public names: python docs/make_api.py"""

import ast
import inspect
import re
import textwrap
from pathlib import Path

import mpeg7audio

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """\
# API reference

Every public name of `mpeg7audio`, from its docstring. `python docs/make_api.py` writes this page.
[Inputs, outputs and runs](files.md#one-input-or-many-in-python) explains `jobs`, `progress`,
`watch` and `OneOrMany`, which most functions share.
"""
# The packages use these among themselves. They may change in any release, so they are not listed.
INTERNAL = set(
    """
    origin result_of stored_in made_by stamp model_source Exported.add Inspection.detail_of
    Occurrence.rounded Outcome.source Record.of Report.of Report.of_checked Report.unreadable
    Series.digest
    """.split()
)
# The introduction's link explains them.
SHARED_OPTIONS = ("jobs", "progress", "watch")
_OPTION = re.compile(r"^    (\w+)( \(.*?\))?: (.*(?:\n {8}.*)*)", re.MULTILINE)


def _definition(thing):
    """A function's or a class's syntax tree, and its lines."""
    source = textwrap.dedent(inspect.getsource(thing))
    return ast.parse(source).body[0], source.splitlines()


def _call(name, function):
    """How a function is called. The types are left to `help()` and to editors."""
    signature = inspect.signature(function)
    parameters = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name not in ("self", "cls")
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _result(function):
    """The type that a function returns, as its source spells it."""
    returns = _definition(inspect.unwrap(function))[0].returns
    spelt = ast.unparse(returns).replace("'", "")
    return "" if spelt == "None" else f" -> {spelt}"


def _cell(text):
    return " ".join(text.split()).replace("|", r"\|")


def _table(headings, rows):
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in [headings, *rows]]
    lines.insert(1, "|---" * len(headings) + "|")
    return "\n".join(lines) if rows else ""


def _explanation(thing):
    """A docstring as Markdown: its prose, a table of its options, and its examples."""
    text, prompt, examples = (inspect.getdoc(thing) or "").partition(">>>")
    prose, _, options = text.partition("Options:\n")
    rows = [
        (f"`{name}`{unit}", meaning)
        for name, unit, meaning in _OPTION.findall(options)
        if name not in SHARED_OPTIONS
    ]
    example = f"```pycon\n{prompt}{examples}\n```" if prompt else ""
    return [prose.strip(), _table(["Option", "Meaning"], rows), example]


def _function(heading, name, function):
    call = _call(name, function) + _result(function)
    wrapped = textwrap.fill(call, 100, subsequent_indent="    ", break_on_hyphens=False)
    return [f"{heading} {name}", f"```text\n{wrapped}\n```", *_explanation(function)]


def _is_public(kind, name):
    return not name.startswith("_") and INTERNAL.isdisjoint([name, f"{kind.__name__}.{name}"])


def _fields(kind):
    """A class's annotated attributes, each with the comment above it."""
    tree, lines = _definition(kind)
    for node in tree.body:
        if isinstance(node, ast.AnnAssign) and _is_public(kind, node.target.id):
            first = node.lineno - 1
            while lines[first - 1].lstrip().startswith("#"):
                first -= 1
            comment = " ".join(line.lstrip(" #") for line in lines[first : node.lineno - 1])
            annotation = ast.unparse(node.annotation).strip("'")
            yield f"`{node.target.id}`", f"`{annotation}`", comment


def _members(kind):
    """The public members that the class itself defines."""
    return {name: each for name, each in vars(kind).items() if _is_public(kind, name)}


def _is_ours(method):
    """scikit-learn adds methods of its own to an estimator."""
    return method.__module__.startswith("mpeg7audio.")


def _class(name, kind):
    public = [base for base in kind.__mro__[1:] if base.__name__ in mpeg7audio.__all__]
    parts = [f"### {name}", *_explanation(kind)]
    if public:
        parts.append(f"It has all of [{public[0].__name__}](#{public[0].__name__.lower()}).")
    if "__init__" in vars(kind) and not hasattr(kind, "__dataclass_fields__"):
        call = textwrap.fill(_call(name, kind.__init__), 100, subsequent_indent="    ")
        parts.insert(1, f"```text\n{call}\n```")
    rows, methods = list(_fields(kind)), []
    for member, value in _members(kind).items():
        getter = getattr(value, "fget", None) or getattr(value, "func", None)
        if getter:
            result = _result(getter).removeprefix(" -> ")
            rows.append((f"`{member}`", f"`{result}`", inspect.getdoc(getter) or ""))
        elif inspect.isroutine(value) and _is_ours(getattr(kind, member)):
            methods += _function("####", f"{name}.{member}", getattr(kind, member))
    return [*parts, _table(["Attribute", "Type", "Meaning"], rows), *methods]


def page():
    """The text of api.md."""
    public = {name: getattr(mpeg7audio, name) for name in sorted(mpeg7audio.__all__)}
    parts = [INTRODUCTION.strip(), "## Functions"]
    for name, thing in public.items():
        if not inspect.isclass(thing):
            parts += _function("###", name, thing)
    parts.append("## Classes")
    for name, thing in public.items():
        if inspect.isclass(thing):
            parts += _class(name, thing)
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
