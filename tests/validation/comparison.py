"""Whether two schemas accept the same documents, decided type by type. It uses only xmlschema."""

from collections import defaultdict, deque
from functools import cache

from xmlschema.validators import XsdAnyElement, XsdGroup

from tests.validation.generator import declarations_in, is_valid, probes, signature, simple_type_of

# A content model is a regular expression, here as nested tuples. These two end a derivation.
NOTHING, EMPTY = ("or",), ("then",)


def _joined(kind, parts):
    flat = [each for part in parts for each in (part[1:] if part[0] == kind else [part])]
    if kind == "or":
        flat = sorted(set(flat), key=repr)
    elif NOTHING in flat:
        return NOTHING
    return flat[0] if len(flat) == 1 else (kind, *flat)


def _repeated(part, least, most):
    if most == 0 or part == EMPTY:
        return EMPTY
    return part if least == most == 1 else ("times", part, least, most)


def expression(particle):
    if isinstance(particle, XsdGroup):
        kind = "or" if particle.model == "choice" and len(particle) else "then"
        once = _joined(kind, map(expression, particle))
    elif isinstance(particle, XsdAnyElement):
        once = ("tag", f"any({' '.join(sorted(particle.namespace))}, {particle.process_contents})")
    else:
        once = ("tag", particle.local_name)
    return _repeated(once, particle.min_occurs, particle.max_occurs)


@cache
def _may_end(rest):
    kind, *parts = rest
    if kind == "times":
        return parts[1] == 0 or _may_end(parts[0])
    return kind != "tag" and (any if kind == "or" else all)(map(_may_end, parts))


@cache
def _after(rest, tag):
    """What may follow once `tag` has come: Brzozowski's derivative."""
    kind, *parts = rest
    if kind == "tag":
        return EMPTY if parts[0] == tag else NOTHING
    if kind == "or":
        return _joined("or", [_after(part, tag) for part in parts])
    if kind == "times":
        part, least, most = parts
        again = _repeated(part, max(least - 1, 0), most and most - 1)
        return _joined("then", [_after(part, tag), again])
    ways = []
    for index, part in enumerate(parts):
        ways.append(_joined("then", [_after(part, tag), *parts[index + 1 :]]))
        if not _may_end(part):
            break
    return _joined("or", ways)


def _tags(rest):
    if rest[0] == "tag":
        return {rest[1]}
    return {tag for part in rest[1:] if isinstance(part, tuple) for tag in _tags(part)}


def _large_counts(rest):
    own = {rest[3]} if rest[0] == "times" and (rest[3] or 0) > 300 else set()
    return own.union(*(_large_counts(part) for part in rest[1:] if isinstance(part, tuple)))


def children_differ(ours, theirs):
    """The shortest run of children that only one of two expressions accepts, if there is one."""
    tags = sorted(_tags(ours) | _tags(theirs))
    seen, queue = {(ours, theirs)}, deque([(ours, theirs, ())])
    while queue:
        mine, other, run = queue.popleft()
        if _may_end(mine) != _may_end(other):
            return f"{'only we accept' if _may_end(mine) else 'we refuse'} [{' '.join(run)}]"
        for tag in tags if mine != other and len(run) < 700 else ():
            pair = _after(mine, tag), _after(other, tag)
            if pair not in seen:
                seen.add(pair)
                queue.append((*pair, (*run, tag)))
    if _large_counts(ours) != _large_counts(theirs):
        return f"the largest counts should be {_large_counts(theirs)}"
    return None


def _ancestors(xsd_type):
    while xsd_type is not None:
        yield xsd_type
        xsd_type = xsd_type.base_type


@cache
def _heirs(schema):
    """For each type, the names of the concrete ones that an xsi:type may put in its place."""
    heirs = defaultdict(set)
    for name, each in schema.types.items():
        for ancestor in () if each.is_complex() and each.abstract else _ancestors(each):
            heirs[ancestor].add(name)
    return heirs


def _role(simple_type):
    while simple_type is not None and simple_type.local_name not in ("ID", "IDREF", "IDREFS"):
        simple_type = simple_type.base_type
    return simple_type and simple_type.local_name


def _value_differences(ours, theirs):
    if signature(ours) == signature(theirs):
        return
    texts = dict.fromkeys([*probes(theirs), *probes(ours)])
    wrong = [text for text in texts if is_valid(ours, text) != is_valid(theirs, text)]
    for verdict, words in ((True, "we refuse"), (False, "only we accept")):
        if found := [text for text in wrong if theirs.text_is_valid(text) == verdict]:
            yield f"{words} {found}"
    if _role(ours) != _role(theirs):
        yield f"should be {_role(theirs)}"


def _attribute_differences(ours, theirs):
    for name in sorted({*ours, *theirs} - {None}):
        if name not in ours or name not in theirs:
            yield f"@{name} is {'missing' if name in theirs else 'only ours'}"
            continue
        mine, other = (
            (each.use, each.fixed, each.default and each.type.decode(each.default, "skip"))
            for each in (ours[name], theirs[name])
        )
        if mine != other:
            yield f"@{name} should be {other}"


def _declarations(xsd_type):
    return {each.local_name: each for each in declarations_in(xsd_type)}


def _differences(ours, theirs):
    """What differs in two types themselves, whatever the types of their parts."""
    mine, simple = simple_type_of(ours), simple_type_of(theirs)
    if bool(mine) != bool(simple):
        yield f"should hold {'text' if simple else 'elements'}"
    elif simple:
        yield from _value_differences(mine, simple)
    elif found := children_differ(expression(ours.content), expression(theirs.content)):
        yield found
    elif (ours.mixed, ours.is_empty()) != (theirs.mixed, theirs.is_empty()):
        yield "differs in the text that it allows"
    if ours.is_complex() and theirs.is_complex() and ours.abstract != theirs.abstract:
        yield f"abstract should be {theirs.abstract}"
    yield from _attribute_differences(*(getattr(each, "attributes", {}) for each in (ours, theirs)))


def _is_nameable(xsd_type):
    return bool(xsd_type.name) and xsd_type.is_complex()


def differences(ours, theirs):
    """Every way in which one of xmlschema's models differs from another."""
    pending = deque([("Mpeg7", ours.elements["Mpeg7"].type, theirs.elements["Mpeg7"].type)])
    for name, official in theirs.types.items():
        if name in ours.types:
            pending.append((name, ours.types[name], official))
        else:
            yield f"{name}: is missing"
    for name, each in ours.types.items():
        if each.is_complex() and name not in theirs.types:
            yield f"{name}: is only ours"
    seen = set()
    while pending:
        path, mine, other = pending.popleft()
        if (mine, other) in seen or mine is other:
            continue
        seen.add((mine, other))
        # The name decides which xsi:type may stand there.
        if (_is_nameable(mine) or _is_nameable(other)) and mine.local_name != other.local_name:
            yield f"{path}: should have the type {other.local_name}"
            continue
        yield from (f"{path}: {each}" for each in _differences(mine, other))
        our_children, their_children = _declarations(mine), _declarations(other)
        for name in our_children.keys() & their_children.keys():
            child, official = our_children[name], their_children[name]
            if (child.value_constraint, child.nillable) != (
                official.value_constraint,
                official.nillable,
            ):
                yield f"{path}/{name}: should default to {official.value_constraint}"
            heirs = _heirs(ours)[child.type] & set(theirs.types), _heirs(theirs)[official.type]
            if heirs[0] != heirs[1]:
                yield f"{path}/{name}: differs in allowing {sorted(heirs[0] ^ heirs[1])}"
            pending.append((f"{path}/{name}", child.type, official.type))
        attributes = getattr(other, "attributes", {})
        for name, attribute in getattr(mine, "attributes", {}).items():
            if name and name in attributes:
                pending.append((f"{path}/@{name}", attribute.type, attributes[name].type))
