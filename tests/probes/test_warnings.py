"""`warns` and `message`."""

DEMO = """
    import logging, warnings
    warnings.warn("noise", FutureWarning)
    warnings.simplefilter("ignore")
    logging.captureWarnings(True)
    class Going(DeprecationWarning): ...
    class Strict(UserWarning): ...
    warnings.simplefilter("error", Strict)
    def old(): warnings.warn("old is   going away", Going, stacklevel=2); return 1
    def quiet(): return 1
    def again(): warnings.warn("once", UserWarning)
    again()
    def strict(): warnings.warn("strict", Strict)
    def lazy(): return map(lambda _: old(), [1])
    def hushed():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            old()
    def recorded():
        with warnings.catch_warnings(record=True): old()
    def refuses(): old(); raise ValueError("too few items")
    class Touchy:
        def __str__(self): old(); return "touched"
    def __getattr__(name):
        if name != "alias": raise AttributeError(name)
        old()
        return quiet
"""
SCRIPT = """
    def old(): import demo; demo.old()
    def quiet(): import demo; demo.quiet()
"""
DEPRECATED = {"warns": "DeprecationWarning"}


def call(name, **matchers):
    return {"call": f"demo.{name}", **matchers}


def script(name, **matchers):
    return {"script": f"probes/s.py::{name}", **matchers}


def test_a_warning_counts_when_the_call_itself_issues_it(workspace, index):
    index.publish("demo", "1.0", DEMO)
    workspace.write("probes/s.py", SCRIPT)
    results = workspace.expect(
        {
            "subclass": (call("old", **DEPRECATED), "PASS"),
            "dotted": (call("old", warns="demo.Going", message="is going"), "PASS"),
            "other-words": (call("old", **DEPRECATED, message="staying"), "FAIL"),
            "other-class": (call("old", warns="RuntimeWarning"), "FAIL"),
            "and-a-value": (call("old", **DEPRECATED, equals=2), "FAIL"),
            "none": (call("quiet", **DEPRECATED), "FAIL"),
            "at-import": (call("quiet", warns="FutureWarning"), "INCONCLUSIVE"),
            "second-time": (call("again", warns="UserWarning"), "PASS"),
            "when-read": (call("lazy", **DEPRECATED), "PASS"),
            "at-lookup": (call("alias", **DEPRECATED), "PASS"),
            "hushed": (call("hushed", **DEPRECATED), "FAIL"),
            "recorded": (call("recorded", **DEPRECATED), "INCONCLUSIVE"),
            "by-conversion": (call("Touchy", **DEPRECATED), "FAIL"),
            "then-raises": (call("refuses", **DEPRECATED), "INCONCLUSIVE"),
            "both": (call("refuses", **DEPRECATED, raises="ValueError"), "PASS"),
            "not-raised": (call("old", raises="DeprecationWarning"), "INCONCLUSIVE"),
            "made-an-error": (call("strict", raises="UserWarning"), "PASS"),
            "script": (script("old", **DEPRECATED), "PASS"),
            "script-noise": (script("quiet", warns="FutureWarning"), "INCONCLUSIVE"),
            "script-import": (script("quiet", warns="FutureWarning", message="noise"), "PASS"),
            "message": (call("refuses", raises="ValueError", message="too few"), "PASS"),
            "other-message": (call("refuses", raises="ValueError", message="too many"), "FAIL"),
        },
        package="demo==1.0",
    )
    assert "`warns: Going`" in results["not-raised"]["reason"]
    [finding] = workspace.json("show", "subclass")["evidence"]["probes"]
    assert finding["details"]["warnings"][0]["category"] == "Going"
