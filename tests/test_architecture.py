import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent

# The conveniences that docs/architecture.md names.
CONVENIENCES = {
    ("description.description", "verbs.write"),
    ("description.description", "plots.notebook"),
    ("description.series", "tables.wide"),
}


def imports():
    """Pairs of a module and one that it imports, also inside functions and for types alone."""
    package = ROOT / "mpeg7audio"
    modules = {
        ".".join(path.relative_to(package).with_suffix("").parts): path
        for path in package.rglob("[!_]*.py")
    }
    for name, path in modules.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mpeg7audio."):
                source = node.module.removeprefix("mpeg7audio.")
                named = {source, *(f"{source}.{alias.name}" for alias in node.names)}
                yield from ((name, imported) for imported in named & modules.keys())


def package_of(module):
    return module.partition(".")[0]


def test_packages_import_only_from_the_rows_above_them_in_the_docs():
    table = (ROOT / "docs/architecture.md").read_text().split("## ")[1]
    rows = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    rank = {name: row for row, cell in enumerate(rows) for name in re.findall(r"`(\w+)`", cell)}
    upward = {(a, b) for a, b in imports() if rank[package_of(b)] > rank[package_of(a)]}
    assert upward == CONVENIENCES


def test_no_modules_import_each_other_in_a_circle():
    graph = TopologicalSorter()
    for module, imported in set(imports()) - CONVENIENCES:
        graph.add(module, imported)
    assert len(list(graph.static_order())) > 100


def test_batch_knows_nothing_of_audio_or_mpeg7():
    used = {package_of(b) for a, b in imports() if package_of(a) == "batch"}
    assert used == {"batch", "errors", "files", "threads"}


def test_the_half_that_reads_descriptions_never_touches_audio_or_runs():
    for package in ("validation", "recognition", "retrieval", "tables"):
        used = {package_of(b) for a, b in imports() if package_of(a) == package}
        assert not used & {"audio", "batch"}, package
