"""Replies in the shape that GitHub documents, for what no recording covers."""


def issue(ref, state="open", **changes):
    repository, number = ref.split("#")
    return {
        "number": int(number),
        "title": f"Title of {number}",
        "html_url": f"https://github.example/{repository}/issues/{number}",
        "state": state,
        "state_reason": "completed" if state == "closed" else None,
        "user": {"login": "reporter"},
        "labels": [{"name": "bug"}],
        "comments": 2,
        "reactions": {"total_count": 3, "+1": 3},
        "created_at": "2026-01-01T10:00:00Z",
        "closed_at": "2026-01-01T10:06:30Z" if state == "closed" else None,
        **changes,
    }


def pull_request(ref, state="open", **changes):
    merged = state == "merged"
    return issue(ref, "open" if state == "open" else "closed") | {
        "merged": merged,
        "merged_at": "2026-01-01T10:06:30Z" if merged else None,
        "merge_commit_sha": "f" * 40,
        "draft": False,
        "base": {"ref": "main", "repo": {"private": False}},
        **changes,
    }


def serve_issue(server, ref, state="open", **changes):
    server.routes[path(ref, "issues")] = 200, {}, issue(ref, state, **changes)


def serve_pull_request(server, ref, state="open", **changes):
    server.routes[path(ref, "pulls")] = 200, {}, pull_request(ref, state, **changes)
    as_issue = {"pull_request": {}, "closed_by": {"login": "maintainer"}}
    serve_issue(server, ref, "open" if state == "open" else "closed", **as_issue)


def path(ref, collection):
    return "/repos/" + ref.replace("#", f"/{collection}/")
