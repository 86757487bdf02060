"""audfprint, from the package audfprint2, at the density that gave it its best rates."""

import re
import subprocess

DENSITY = "100"
_MATCHED = re.compile(r"Matched (\S+) .* as (\S+) at +(-?[\d.]+) s")
_RANGE = re.compile(r"Matched +([\d.]+) s starting at +([\d.]+) s in \S+ to time .* s in (\S+)")


def _run(verb, database, files, *options):
    command = ["audfprint", "-d", database, "-n", DENSITY, "-v", *options, verb, *files]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def make_database(database, files):
    _run("new", database, files)


def best_matches(database, queries):
    """The file and the offset for each query that has a match."""
    found = _MATCHED.findall(_run("match", database, queries))
    return {query: (file, float(offset)) for query, file, offset in found}


def plays(database, query):
    """Each match's file, and its start and end in the query."""
    found = _RANGE.findall(_run("match", database, [query], "-R", "-x", "1000", "-D", "1000"))
    return [(file, float(start), float(start) + float(length)) for length, start, file in found]
