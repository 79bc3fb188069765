def test_a_likely_backport_is_named_and_decides_nothing(workspace, vendor):
    vendor.commit({"a.py": "old"}, "Start")
    vendor.git("branch", "stable")
    earlier = vendor.commit({"b.py": "b"}, "Add b")
    fix = vendor.commit({"a.py": "new"}, "Close the socket (#12)")
    branches = {
        "trailer": ({"a.py": "adapted"}, f"Mend\n\n(cherry picked from commit {fix})"),
        "patch": ({"a.py": "new"}, "Mend"),
        "prefix": ({"a.py": "adapted"}, "[1.x] Close the socket (GH-12) (#15)"),
        "announced": ({"a.py": "adapted"}, "Backport PR #12 on branch 1.x (Close the socket)"),
        "subject": ({"a.py": "adapted"}, "Close the socket"),
        "namesake": ({"c.py": "c"}, "Close the socket"),
        "negated": ({"a.py": "other"}, "Never close the socket"),
        "another": ({"b.py": "b"}, f"Add b\n\n(cherry picked from commit {earlier})"),
    }
    copies = {}
    for name, (files, message) in branches.items():
        vendor.git("switch", "-c", name, "stable")
        copies[name] = vendor.commit(files, message)
    unrelated = ("namesake", "negated", "another")
    cases = {
        name: ({"commit": fix, "in": name}, "FAIL" if name in unrelated else "INCONCLUSIVE")
        for name in branches
    }
    cases["denied"] = ({"commit": fix, "in": "patch", "exists": False}, "INCONCLUSIVE")
    cases["original"] = ({"commit": copies["trailer"], "in": "main"}, "INCONCLUSIVE")

    results = workspace.expect(cases, repo="acme/demo")

    for name in branches.keys() - unrelated:
        assert copies[name][:8] in results[name]["reason"]
