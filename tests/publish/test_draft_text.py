"""The terminal report of `draft`, on a real wheel."""

SOURCE = '''
def cut(text, *, wrap=False):
    """Cuts.

    Args:
        width (int): How wide, in \\x1b[31m cells. Defaults to 80.
        wrap (bool): Whether the lines that are too long for the width go on below, or are
            dropped without a word. Defaults to True.
    """
def trim(text, *, wrap=False): ...
trim.__doc__ = cut.__doc__
'''


def test_a_copied_docstring_is_shown_once_and_each_report_leads_on(workspace, index):
    index.publish("demo", "1.0", SOURCE)
    lines = workspace.run("draft", "demo", code=1).stdout.splitlines()
    assert lines[:8] == [
        "In docstrings:",
        "",
        "demo.cut(text, *, wrap=False)",
        "  FAIL  there is no parameter width",
        "        demo/__init__.py:6  “width (int): How wide, in \\x1b[31m cells. Defaults to 80.”",
        "  FAIL  the default of wrap is False, not True",
        "        demo/__init__.py:7  “wrap (bool): Whether the lines that are too long for the "
        "width go on below, or are dropped without a word. Defaults to True.”",
        "  The same docstring is as wrong in demo.trim.",
    ]
    assert lines[-1] == "  ledger draft demo --write claims/demo.yaml"
    saved = workspace.run(*lines[-1].split()[1:], code=1).stdout
    assert saved.splitlines()[-1] == "  ledger cite demo.cut-width"
