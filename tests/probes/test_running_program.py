"""Names that only a running program has: on instances, behind proxies, and set at run time."""

import sys

import pytest

DEMO = {
    "demo/__init__.py": """
        import typing, unittest
        if typing.TYPE_CHECKING:
            from .wrappers import Request
        class Proxy:
            def __getattr__(self, name): raise RuntimeError("outside of a request")
        class Lazy(Proxy):
            @property
            def __class__(self): raise RuntimeError("not configured")
        request: "Request" = Proxy()
        anything: typing.Any = Proxy()
        lazy = Lazy()
        later: int
        class Base:
            def __init__(self): self.late = 1
        class Child(Base):
            def __init__(self): self.only_below = 1
        class Case(unittest.TestCase): ...
    """,
    "demo/wrappers.py": """
        class Table:
            def get(self, key): ...
        class Request:
            def __init__(self, headers: Table):
                self.method = "GET"
                self.headers = headers
            @property
            def args(self) -> "Table": ...
    """,
    "demo/context.py": """
        from .wrappers import Table
        class Context:
            config: Table = None
            @classmethod
            def fill(cls, names): ...
        Context.fill(globals())
    """,
}


def test_a_name_is_followed_through_the_class_that_it_will_have(workspace, index):
    index.publish("demo", "1.0", DEMO)
    on_instance = {"on_instance": True}
    get = {"arguments": "demo.request.args.get"}
    removed = "INCONCLUSIVE" if sys.version_info >= (3, 12) else "PASS"
    workspace.expect(
        {
            "instance": ({"attribute": "demo.Base.late", **on_instance}, "PASS"),
            "value": ({"attribute": "demo.Base.late", "equals": 1, **on_instance}, "INCONCLUSIVE"),
            "on-none": ({"attribute": "demo.Base.gone", **on_instance}, "FAIL"),
            "below": ({"attribute": "demo.Base.only_below", **on_instance}, "INCONCLUSIVE"),
            "below-the-class": ({"attribute": "demo.Base.only_below"}, "FAIL"),
            "proxy": ({"attribute": "demo.request.method"}, "PASS"),
            "proxy-value": ({"attribute": "demo.request.method", "equals": "GET"}, "INCONCLUSIVE"),
            "past-parameter": ({"attribute": "demo.request.headers.get"}, "PASS"),
            "past-unknown": ({"attribute": "demo.request.method.gone"}, "INCONCLUSIVE"),
            "proxy-lacks": ({"attribute": "demo.request.charset"}, "FAIL"),
            "fits": ({**get, "positional": 1}, "PASS"),
            "misfits": ({**get, "positional": 2}, "FAIL"),
            "any": ({"attribute": "demo.anything.gone"}, "INCONCLUSIVE"),
            "not-woken": ({"attribute": "demo.lazy"}, "PASS"),
            "filled": ({"attribute": "demo.context.config.get"}, "PASS"),
            "not-filled": ({"attribute": "demo.context.gone"}, "FAIL"),
            "declared": ({"attribute": "demo.later"}, "INCONCLUSIVE"),
            "pythons-doing": ({"attribute": "demo.Case.assertEquals"}, removed),
        },
        package="demo==1.0",
    )


@pytest.mark.real_index
def test_django_is_given_the_settings_that_it_asks_for(workspace):
    workspace.expect(
        {
            "model": ({"attribute": "django.contrib.sites.models.Site.objects.get"}, "PASS"),
            "gone": ({"attribute": "django.contrib.auth.models.Gone"}, "FAIL"),
            "setting": ({"attribute": "django.conf.settings.DEBUG"}, "PASS"),
            "value": ({"attribute": "django.conf.settings.DEBUG", "equals": True}, "INCONCLUSIVE"),
            "own-setting": ({"attribute": "django.conf.settings.MINE"}, "INCONCLUSIVE"),
        },
        package="django==5.2",
    )
