"""A costly series of steps is played once, and each thing that it shows is a test of its own."""


class Story(dict):
    """What was seen at each step. A step that raises fails only the tests from there on.

    with Story() as seen:
        seen["first run"] = workspace.run("verify", "--json")
    return seen
    """

    broken_by = None

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        self.broken_by = error
        return isinstance(error, Exception)

    def __missing__(self, step):
        raise AssertionError(f"the story did not reach {step!r}") from self.broken_by
