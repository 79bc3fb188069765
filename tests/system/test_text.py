"""Bytes to text: documents and scripts in the encodings that people save them in."""

import pytest

from ledger.system.text import NotText, decode, decode_script, encode_script

README = "# Tool\n\nIt’s fast — really. Try the café.\n"
SCRIPT = "# coding: koi8-r\ndef word():\n    return 'мир'\nif __name__ == '__main__':\n"
SCRIPT += "    print(ascii(word()))\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_document_reads_the_same_however_it_was_saved(encoding):
    assert decode(README.replace("\n", "\r\n").encode(encoding)) == README


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_keeps_its_text_and_so_its_hash(encoding):
    text = "def f():\n    return 'MüllerMüller'\n"
    assert decode_script(text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_script_is_written_back_in_the_encoding_that_it_declares():
    saved = SCRIPT.encode("koi8-r")
    assert decode_script(saved) == SCRIPT and encode_script(SCRIPT) == saved


def test_a_script_that_breaks_its_own_declaration_is_refused():
    with pytest.raises(NotText, match="ascii"):
        decode_script("# coding: ascii\nx = 'é'\n".encode())


def test_a_stray_byte_flips_no_verdict(workspace):
    workspace.write("short.md", README.encode() + b"\x92\n")
    plain = "Plain words here and there.\n"
    workspace.write("long.md", (plain * 30 + README + plain * 300).encode() + b"\xe9")
    workspace.write("windows.md", README.encode("cp1252"))
    cases = {
        f"{name}-{matcher}": ({"readme": f"{name}.md", matcher: "café"}, outcome)
        for name, outcome in (("short", "ERROR"), ("long", "INCONCLUSIVE"))
        for matcher in ("contains", "lacks")
    }
    results = workspace.expect(
        cases | {"windows": ({"readme": "windows.md", "contains": "café"}, "PASS")}
    )
    assert all("stray byte" in results[name]["reason"] for name in cases)


def test_a_script_with_a_coding_line_runs_and_replays(workspace):
    workspace.write("probes/p.py", SCRIPT.encode("koi8-r"))
    workspace.expect(
        {
            "script": ({"script": "probes/p.py::word", "equals": "мир"}, "PASS"),
            "command": ({"command": ["python", "probes/p.py"], "contains": ascii("мир")}, "PASS"),
        }
    )
    workspace.run("replay", "script", code=0)
