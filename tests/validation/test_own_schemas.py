"""Several schemas in one run, profiles, and the parts of XSD that only a user's schema has."""

import subprocess
import sys

import pytest

from mpeg7audio import validate
from mpeg7audio.document.names import NAMESPACES
from mpeg7audio.document.schema import XSD, schema_path, schema_uri
from tests.documents import audio, note, power, saved

M = NAMESPACES[2001]
DECLARED = '<DescriptionProfile profileAndLevelIndication="urn:a:profile"/><Description '


def rules(path, *schemas):
    return [finding.rule for finding in validate(path, schema=schemas).findings]


def schema(folder, content, namespace=M, name="own.xsd"):
    text = (
        f'<schema xmlns="{XSD}" xmlns:m="{M}" targetNamespace="{namespace}" '
        f'elementFormDefault="qualified">{content}</schema>'
    )
    return saved(folder, text, name)


def redefining(folder, content):
    return schema(folder, f'<redefine schemaLocation="{schema_uri(2001)}">{content}</redefine>')


def extension(folder, name):
    """It names no file for MPEG-7 itself."""
    content = (
        f'<import namespace="{M}"/><complexType name="OwnType"><complexContent>'
        f'<extension base="m:AudioDType"><attribute name="{name}" type="int"/></extension>'
        "</complexContent></complexType>"
    )
    return schema(folder, content, f"urn:{name}", f"{name}.xsd")


@pytest.mark.parametrize(
    "base", [(), (schema_path(2001), schema_path(2004))], ids=["ours", "given"]
)
def test_extensions_of_several_namespaces_meet_in_one_document(base, tmp_path):
    def uses(name, value):
        return f'<AudioDescriptor xmlns:e="urn:{name}" xsi:type="e:OwnType" {name}="{value}"/>'

    schemas = extension(tmp_path, "a"), *base, extension(tmp_path, "b")
    assert rules(saved(tmp_path, audio(uses("a", 1) + uses("b", 2))), *schemas) == []
    wrong = saved(tmp_path, audio(uses("a", 1) + uses("b", "x") + uses("c", 3)))
    assert rules(wrong, *schemas) == ["invalid-value", "not-checked"]
    assert rules(saved(tmp_path, audio(power(), 2004)), *schemas) == []


def test_a_declared_profile_is_warned_of_unless_a_profile_was_given(tmp_path):
    path = saved(tmp_path, audio(note("long enough")).replace("<Description ", DECLARED))
    assert rules(path) == rules(path, schema_path(2001)) == ["profile-not-checked"]
    assert validate(path).status == "valid"
    profile = redefining(
        tmp_path,
        '<complexType name="TextualType"><simpleContent><restriction base="m:TextualType">'
        '<minLength value="10"/></restriction></simpleContent></complexType>',
    )
    assert rules(path, profile) == []
    assert rules(saved(tmp_path, audio(note("short"))), profile) == ["invalid-value"]


def test_a_profile_that_restricts_a_series_sees_its_numbers(tmp_path):
    profile = redefining(
        tmp_path,
        '<simpleType name="floatVector"><restriction base="m:floatVector">'
        '<maxLength value="20"/></restriction></simpleType>',
    )
    assert rules(saved(tmp_path, audio(power())), profile) == []
    assert rules(saved(tmp_path, audio(power("1 " * 21, 21))), profile) == ["schema-constraint"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<B>1</B><A xsi:nil="true"/>', []),
        ("<A>1</A><B/>", []),
        ("<A>1</A>", ["missing-element"]),
        ("<A>x</A><B>5</B>", ["invalid-value"] * 2),
        ("<A>1</A><B/><C/>", ["unknown-element"]),
    ],
)
def test_references_all_groups_and_defaults_are_understood(content, expected, tmp_path):
    own = schema(
        tmp_path,
        '<element name="A" type="int" nillable="true"/><element name="Mpeg7"><complexType><all>'
        '<element ref="m:A"/><element name="B" default="2"><simpleType><restriction base="int">'
        '<maxExclusive value="5"/></restriction></simpleType></element></all>'
        '<attribute name="must" use="required"/></complexType></element>',
    )
    start = audio("").splitlines()[0]
    path = saved(tmp_path, f"{start}{content}</Mpeg7>")
    assert rules(path, own) == ["missing-attribute", *expected]


def test_a_valid_audio_document_loads_neither_the_other_types_nor_the_model(tmp_path):
    script = """
import sys, mpeg7audio
from mpeg7audio.document.schema import compiled_schema
assert mpeg7audio.validate(sys.argv[1]).status == "valid"
assert "mpeg7audio.validation.model" not in sys.modules
with compiled_schema(2001, extended=True).borrow() as compiled:
    assert compiled.smallest() is not compiled.whole()
"""
    subprocess.run([sys.executable, "-c", script, saved(tmp_path, audio(power()))], check=True)
