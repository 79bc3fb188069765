from textwrap import dedent

DEMO = """
    import functools
    current = None
    class Client:
        def __init__(self, url): self.url = url
        def send(self, text): ...
    def connect(url, **options): ...
    def renamed(function):
        @functools.wraps(function)
        def wrapper(old=None, **rest): ...
        return wrapper
    @renamed
    def moved(new): ...
"""


def test_only_what_is_certain_is_accused(workspace, index):
    index.publish("demo", "1.0", DEMO)
    source = dedent("""\
        import demo                       # PASS
        demo.Palace(path=1).open          # FAIL
        client = demo.Client(uri=1)       # FAIL PASS
        client.send(text="a")             # PASS PASS
        client.url                        # PASS
        client.added_later                # INCONCLUSIVE
        demo.connect(1, other=1).close()  # INCONCLUSIVE PASS
        demo.moved(any=1)                 # INCONCLUSIVE PASS
        demo.current.name                 # INCONCLUSIVE
        demo.patched = 1
        demo.patched                      # INCONCLUSIVE
        def later():
            if not hasattr(demo, "new"): return
            demo.new                      # INCONCLUSIVE
        try:
            from demo import Fast         # INCONCLUSIVE
        except ImportError:
            Fast = None
        try: demo.absent()                # FAIL
        except OwnException: pass
        def typed(a: demo.OnlyInStubs): ...  # FAIL
        raise SystemExit("this is never run")
    """)
    workspace.write("src/app.py", source)
    workspace.write("src/old.py", "print 'Python 2'")
    found = workspace.json(
        "scan", "src", "--package=demo", "--write=claims/uses.yaml", "--all", code=1
    )

    for number, line in enumerate(source.splitlines(), 1):
        outcomes = sorted(use["outcome"] for use in found["uses"] if use["line"] == number)
        assert outcomes == line.partition("#")[2].split(), line
    failed = [use["name"] for use in found["uses"] if use["outcome"] == "FAIL"]
    assert failed == ["demo.Palace", "demo.Client(uri=)", "demo.absent", "demo.OnlyInStubs"]
    assert found["unread"][0].startswith("src/old.py:1")
    assert workspace.verify(code=0)["uses-demo.palace"]["outcome"] == "FAIL"
    workspace.write("src/more.py", "import demo\ndemo.Later")
    workspace.run("scan", "src", "--package=demo", "--write=claims/uses.yaml", "--all", code=1)
    assert {"uses-demo.palace", "uses-demo.later"} <= set(workspace.verify(code=0))


def test_a_broken_package_or_no_use_at_all_is_no_finding(workspace, index):
    index.publish("demo", "1.0", "import absent_module")
    workspace.write("app.py", "import demo\ndemo.gone")
    assert {
        u["outcome"] for u in workspace.json("scan", ".", "--package=demo", code=2)["uses"]
    } == {"ERROR"}
    assert "nothing was checked" in workspace.run("scan", "claims", "--package=demo", code=2).stdout
