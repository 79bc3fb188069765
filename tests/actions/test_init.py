from support.repository import Repository


def test_a_written_file_that_git_ignores_is_named_with_its_rule(workspace):
    Repository(workspace.root)
    workspace.write(".gitignore", "*.json\n/site\n!claims.schema.json\n")
    warnings = [
        line for line in workspace.run("init", code=0).stdout.split("\n") if "ignores" in line
    ]
    assert warnings == ["Warning: git ignores site/site.yaml, by .gitignore:2:/site"]


def test_nothing_is_ignored_by_the_rules_that_init_writes(workspace):
    Repository(workspace.root)
    assert workspace.json("init", "--github", code=0)["ignored"] == []
