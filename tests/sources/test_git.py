def test_commits_and_files_at_a_ref(workspace, vendor, tmp_path):
    first = vendor.commit({"README.md": "It is 5x faster."})
    vendor.git("tag", "-a", "v1", "-m", "One")
    (vendor.path / "LINK.md").symlink_to("README.md")
    second = vendor.commit({"README.md": "It is fast."})
    vendor.git("clone", "-q", "--depth", "1", vendor.path.as_uri(), tmp_path / "shallow")
    figure = {"readme": "git:README.md", "figure": "5x"}
    results = workspace.expect(
        {
            "contained": ({"commit": first[:8], "in": "v1"}, "PASS"),
            "later": ({"commit": second, "in": "v1"}, "FAIL"),
            "unknown": ({"commit": "a" * 40}, "INCONCLUSIVE"),
            "no-ref": ({"commit": first, "in": "--help"}, "ERROR"),
            "shallow": ({"probe": {"commit": first}, "repo": str(tmp_path / "shallow")}, "ERROR"),
            "no-repository": ({"probe": {"commit": first}, "repo": "acme/gone"}, "ERROR"),
            "now": (figure, "FAIL"),
            "then": ({"probe": figure, "ref": "v1"}, "PASS"),
            "link": ({"readme": "git:LINK.md", "contains": "fast"}, "PASS"),
            "no-file": ({"readme": "git:GONE.md", "lacks": "x"}, "ERROR"),
        },
        repo="acme/demo",
    )
    assert results["then"]["version"] == first[:8]
    assert str(tmp_path) not in workspace.history_text()


def test_a_remote_is_fetched_on_every_run_and_never_answered_from_the_mirror(
    workspace, vendor, server
):
    def serve_repository(request):
        file = vendor.path / ".git" / request.path.partition("?")[0].removeprefix("/acme/demo/")
        return (200, {}, file.read_bytes()) if file.is_file() else (404, {}, b"")

    server.fallback = serve_repository
    workspace.env["GITHUB_SERVER_URL"] = server.url
    workspace.claims({"one": {"readme": "git:README.md", "contains": "old"}}, repo="acme/demo")
    for text, outcome in [("old", "PASS"), ("new", "FAIL")]:
        vendor.commit({"README.md": text})
        vendor.git("update-server-info")
        assert workspace.verify()["one"]["outcome"] == outcome
    assert workspace.log()[-1]["causes"] == ["subject"]

    server.close()
    assert workspace.verify(code=0)["one"]["outcome"] == "SKIPPED"


def test_a_commit_sweep_names_the_commits_that_made_the_change_not_the_merges(workspace, vendor):
    def readme(top="Hello.", bottom="Bye."):
        return {"README.md": f"{top}\n\na\n\nb\n\nc\n\n{bottom}\n"}

    vendor.commit(readme())
    vendor.git("branch", "old")
    came = vendor.commit(readme("Scores 84.2%."))
    vendor.commit({"other.txt": ""})
    vendor.git("switch", "old")
    vendor.commit(readme(bottom="A side edit, which never had the figure."))
    vendor.git("switch", "main")
    vendor.git("merge", "old", "-m", "Merge")
    vendor.git("switch", "-c", "slim")
    went = vendor.commit(readme())
    vendor.git("switch", "main")
    vendor.git("merge", "--no-ff", "slim", "-m", "Merge")
    workspace.claims({"one": {"readme": "git:README.md", "figure": "84.2%"}}, repo="acme/demo")

    [swept] = workspace.json("sweep", "one", "--commits", code=0)["claims"]

    assert [(t["turn"], t["version"]) for t in swept["turns"]] == [
        ("came", came[:8]),
        ("went", went[:8]),
    ]
    assert len(swept["releases"]) == 5
    assert f"went at {went[:8]}" in workspace.run("show", "one", code=0).stdout
