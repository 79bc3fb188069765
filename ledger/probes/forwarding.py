"""The lines of a reproduction that show where a function hands its `**kwargs`."""

# It only finds the functions, and leaves their source for the reader to judge.
_HANDED_ON = """\
def handed_on(name):
    # Prints each function that hands on its **kwargs, and what the last one takes.
    import ast
    function = find(name)
    cls = find(name.rpartition(".")[0] or name)
    for step in range(20):
        if inspect.isclass(function):
            cls, function = function, function.__init__
        elif inspect.ismethod(function):
            owner, function = function.__self__, function.__func__
            cls = owner if inspect.isclass(owner) else type(owner)
        while not hasattr(function, "__code__"):
            function = function.__wrapped__
        code, takes = function.__code__, inspect.getargs(function.__code__)
        if not takes.varkw:
            if step:
                print(function.__qualname__, "takes", takes.args[code.co_posonlyargcount:])
            return
        source = inspect.getsource(code)
        print(source)
        tree = ast.parse("if 1:\\n" + source if source[0].isspace() else source)
        [callee] = [
            call.func for call in ast.walk(tree) for each in getattr(call, "keywords", ())
            if not each.arg and getattr(each.value, "id", "") == takes.varkw
        ]
        names = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
        if isinstance(getattr(callee, "value", None), ast.Call):
            assert callee.value.func.id == "super"
            start = names[callee.value.args[0].id if callee.value.args else "__class__"]
            function = getattr(super(start, cls), callee.attr)
        else:
            assert not any(isinstance(part, ast.Call) for part in ast.walk(callee))
            function = eval(compile(ast.Expression(callee), name, "eval"), names)
"""


def reproduce_forwarding(target: str) -> str:
    """Lines to follow those that show the signature. They print nothing without a `**kwargs`."""
    return (
        f"\n{_HANDED_ON}"
        "try:\n"
        f"    handed_on({target!r})\n"
        "except Exception:\n"
        "    pass  # It cannot be followed any further."
    )
