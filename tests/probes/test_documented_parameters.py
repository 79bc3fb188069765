"""`documented: true` makes `parameter` read a name and a default as a docstring means them."""

SOURCE = """
    import dataclasses, enum, functools, inspect

    class Mode(enum.Enum):
        FAST = "fast"

    def passing_on(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs)
        return wrapper

    def renaming(old, new):
        def decorate(function):
            @functools.wraps(function)
            def wrapper(**kwargs):
                return function(**{new if k == old else k: v for k, v in kwargs.items()})
            return wrapper
        return decorate

    def joining(function):
        @functools.wraps(function)
        def wrapper(*args):
            return function(args[0] if len(args) == 1 else complex(*args))
        return wrapper

    class Dispatching:
        def __init__(self, function):
            functools.update_wrapper(self, function)
            self.aliases = {"former": "a"}
            self.__signature__ = inspect.signature(lambda a, backend=None, **options: 0)
        def __call__(self, *args, backend=None, **kwargs):
            return self.__wrapped__(*args, **kwargs)

    def configuring(function):
        @functools.wraps(function)
        def wrapper(a, **settings):
            print(settings)
            return function(a)
        wrapper.__signature__ = inspect.signature(wrapper, follow_wrapped=False)
        return wrapper

    def plain(needed, none=None, unset=object(), empty="", three=3, locale="en_us", end="\\n",
              third=1 / 3, pair=(2, 2), padding=(0, 1), mode=Mode.FAST, level=20, off=0): ...
    def many(*items): ...
    def positional(a, /): ...
    def span(ends, lambda_):
        start, stop = ends
        size, rest = divmod(stop, start)
    def move(point):
        ":param point: Where to."
        x, y = point
    def factory():
        def made(request): ...
        return made

    @Dispatching
    def dispatched(a): ...
    @Dispatching
    def open_ended(a, **rest): ...
    @configuring
    def configured(a): ...
    @joining
    def joined(point): ...
    @passing_on
    def wrapped(a): ...
    @renaming("old", "new")
    def renamed(new): ...

    @dataclasses.dataclass
    class Settings:
        cache: bool

    class Callable:
        colour = None
        def __init__(self, a): ...
        def __call__(self, text, times=2): ...
        @classmethod
        @functools.lru_cache
        def cached(cls, key): ...
    class Layer(Callable):
        def __init__(self, a): ...
        def __call__(self, text, **more): ...
    class Scorer(Layer): ...
    class Widget(Callable):
        def clean(self, value): ...
    class Node:
        def __init__(self, id):
            self.number, self.label = id, None
            self.text = str(id)
"""


def documented(target, name, **matchers):
    return {"parameter": f"demo.{target}", "name": name, "documented": True, **matchers}


def test_only_a_clear_contradiction_fails(workspace, index):
    index.publish("demo", "1.0", SOURCE)
    names = {
        "PASS": [
            "plain three",
            "many items",
            "Callable text",
            "Callable.cached key",
            "dispatched backend",
            "dispatched options",
        ],
        "FAIL": [
            "plain other",
            "wrapped other",
            "renamed other",
            "Callable other",
            "Layer other",
            "Widget other",
            "Node number",
            "span size",
            "move x",
            "dispatched other",
        ],
        "INCONCLUSIVE": [
            *("span start", "span stop", "span lambda"),
            *("many item", "positional x", "factory request", "renamed old"),
            *("Callable colour", "Callable kwargs", "joined x", "Scorer other", "Node text"),
            *("dispatched former", "open_ended other", "configured colour", "Widget value"),
        ],
    }
    defaults = {
        "PASS": {"three": 3.0, "none": None, "mode": "fast", "padding": [0, 1]},
        "FAIL": {"three": None, "needed": 1, "locale": "fr", "padding": 0, "third": 0.5, "off": 1},
        "INCONCLUSIVE": {
            "none": 8,
            "unset": 8,
            "empty": "x",
            "locale": "en-US",
            "end": "\\n",
            "other": 1,
            "third": 0.33,
            "pair": 2,
            "mode": "slow",
            "level": "INFO",
            "off": False,
        },
    }
    cases = {
        words.lower().replace(" ", "-"): (documented(*words.split()), outcome)
        for outcome, listed in names.items()
        for words in listed
    }
    for outcome, stated in defaults.items():
        for name, value in stated.items():
            cases[f"{name}-{outcome.lower()}"] = documented("plain", name, equals=value), outcome
    cases["default-of-call"] = documented("Callable", "times", equals=3), "FAIL"
    cases["default-of-field"] = documented("Settings", "cache", equals=True), "INCONCLUSIVE"
    cases["strict-name"] = {"parameter": "demo.many", "name": "item"}, "FAIL"
    cases["strict-default"] = {"parameter": "demo.plain", "name": "none", "equals": 8}, "FAIL"
    workspace.expect(cases, package="demo==1.0")


def test_a_correction_that_only_lengthens_the_words_withdraws_them(workspace, index):
    source = 'def f(file_path, size=1.5):\n    "{}: A file. size: Defaults to {}"'
    index.publish("demo", "1.0", source.format("path", 1))
    index.publish("demo", "2.0", source.format("file_path", 1.5))
    quotes = {"name": "path: A file.", "number": "Defaults to 1", "kept": "A file."}
    claims = {
        name: {"probe": documented("f", "size"), "source": {"docstring": "demo.f", "quote": quote}}
        for name, quote in quotes.items()
    }
    for package in ("demo==1.0", "demo==2.0"):
        workspace.claims(claims, package=package, source={"by": "vendor"})
        workspace.verify()
    flags = {name: claim["flags"] for name, claim in workspace.status().items()}
    assert flags == {"name": ["withdrawn"], "number": ["withdrawn"], "kept": []}
