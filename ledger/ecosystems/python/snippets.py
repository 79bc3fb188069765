"""Python that exact reproductions share. One includes only the helpers that it calls."""

import re

# Packages that a reproduction installs for its own use, when it mentions them.
TOOLS = ("jmespath", "scipy")
_LITERAL = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")
_MODULES = "asyncio collections csv gzip hashlib importlib.metadata importlib.util inspect io json"
_MODULES += " os pathlib re runpy statistics subprocess sys tarfile urllib.request warnings"
HELPERS = {
    "settle": """
def settle(value):
    async def wait():
        return [item async for item in value] if inspect.isasyncgen(value) else await value
    if inspect.isawaitable(value) or inspect.isasyncgen(value):
        value = asyncio.run(wait())
    if type(value) is dict:
        return {key: settle(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(settle, value))
    return [settle(item) for item in value] if hasattr(value, "__next__") else value
""",
    "show": """
def show(observe):
    try:
        print(repr(settle(observe())))
    except BaseException as error:
        print(f"{type(error).__name__}: {error}")
""",
    "find": """
def find(name):
    # The attribute a.b may not be the module a.b, so import ever more of the name.
    parts, failure = name.split("."), None
    for end in range(1, len(parts) + 1):
        path = ".".join(parts[:end])
        try:
            __import__(path)
        except ModuleNotFoundError as error:
            raise failure if failure and error.name == path else error from None
        found = sys.modules[path]
        try:
            for part in parts[end:]:
                if not hasattr(found, part) and hasattr(found, "__path__"):
                    __import__(found.__name__, fromlist=[part])
                found = getattr(found, part)
            return found
        except Exception as error:
            failure = error
    raise failure
""",
    "download": """
def download(name, url, sha256):
    path = pathlib.Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(urllib.request.urlopen(url).read())
    assert hashlib.sha256(path.read_bytes()).hexdigest() == sha256, url
""",
    "from_sdist": """
def from_sdist(release, path):
    only = ["--no-deps", "--no-binary", release.split("==")[0], release]
    subprocess.run([sys.executable, "-m", "pip", "download", "-qd", "sdist", *only], check=True)
    archive = tarfile.open(next(pathlib.Path("sdist").iterdir()))
    return archive.extractfile(archive.next().name.split("/")[0] + "/" + path).read()
""",
    "git": """
def git(repository, *arguments):
    if re.fullmatch(r"\\w[\\w.-]*/[\\w.-]+", repository):
        repository = os.environ.get("GITHUB_SERVER_URL", "https://github.com") + "/" + repository
    # A git hook's variables would aim these commands at the repository that it runs in.
    local = subprocess.check_output(["git", "rev-parse", "--local-env-vars"], text=True).split()
    dropped = {*local, "GIT_NAMESPACE", "GIT_QUARANTINE_PATH", "GIT_DEFAULT_HASH"}
    env = {k: v for k, v in os.environ.items() if k not in dropped or "CONFIG_" in k}
    command = ["git", "-c", "core.hooksPath=/dev/null", "-c", "fetch.fsckObjects=false"]
    if not os.path.exists("clone"):
        clone = [*command, "clone", "-q", "--bare", "--", repository, "clone"]
        subprocess.run(clone, env=env, check=True)
    command += ["--git-dir=clone", *arguments]
    return subprocess.run(command, env=env, stdout=subprocess.PIPE)
""",
    "github": """
def github(path):
    address = os.environ.get("GITHUB_API_URL", "https://api.github.com") + path
    reply = json.load(urllib.request.urlopen(address))
    return {key: value for key, value in reply.items() if key != "body" and "url" not in key}
""",
    "rows_of": """
def rows_of(data, path, names):
    data = gzip.decompress(data) if data[:2] == b"\\x1f\\x8b" else data
    text = data.decode(json.detect_encoding(data))
    if not text.lstrip().startswith(("{", "[")):  # Plain CSV; tidy a spreadsheet's export first.
        def typed(cell):
            try:
                return json.loads(cell.lower() or "null")
            except ValueError:
                return cell
        def spellings(column):
            return [column, *(name for name in names if name.casefold() == column.casefold())]
        rows = csv.DictReader(io.StringIO(text))
        return [{n: typed(v) for k, v in row.items() for n in spellings(k)} for row in rows]
    try:
        whole = json.loads(text)
    except ValueError:
        return [json.loads(line) for line in text.split("\\n") if line.strip()]
    if path or isinstance(whole, list):
        return jmespath.search(path or "@", whole)
    return next((value for value in whole.values() if isinstance(value, list)), [whole])
""",
    "grep": """
def grep(name, text, words):
    lines = [text.count("\\n", 0, found.start()) for found in re.finditer(words, text)]
    for line in lines:
        print(f"{name}:{line + 1}:", text.split("\\n")[line])
    return len(lines)
""",
    "run_steps": """
def run_steps(text, names, quiet=False):
    import ast, contextlib, doctest
    if not re.search(r"(?m)^\\s*>>>", text):
        steps = [doctest.Example(text, "")]
    else:
        text = re.sub(r"(?m)^\\s*```\\w*$", "", text).replace("doctest:", "doctest :")
        steps = doctest.DocTestParser().get_examples(text)
    for step in (step for step in steps if "+SKIP" not in step.source):
        with contextlib.redirect_stdout(io.StringIO()) as came:
            try:
                tree = ast.Interactive(ast.parse(step.source).body)
                code = compile(tree, "<step>", "single", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                if waiting := eval(code, names):
                    asyncio.run(waiting)
            except BaseException as error:
                print(f"{type(error).__name__}: {error}")
        if not quiet:
            print(">>>", step.source.rstrip().replace("\\n", "\\n... "))
            for label, output in (("shown:", step.want), ("came: ", came.getvalue())):
                if step.want or output:
                    print(label, output.rstrip().replace("\\n", "\\n       "))
""",
    "run_docstring": """
def run_docstring(name):
    parts = name.split(".")
    holders = [find(".".join(parts[:end])) for end in range(len(parts), 0, -1)]
    module = next(filter(None, map(inspect.getmodule, holders)))
    run_steps(inspect.getdoc(holders[0]) or "", {parts[0]: holders[-1], **vars(module)})
""",
    "run_blocks": r"""
def run_blocks(text, under, near):
    import textwrap
    def has(words, text):
        return re.sub(r"\W", "", words.lower()) in re.sub(r"\W", "", text.lower())
    fenced = r"^ *(?:```|~~~)+ *(?P<language>\w*).*\n(?P<fenced>(?:.*\n)*?) *(?:```|~~~)+ *$"
    heading = r"^(?P<level>#+) (?P<title>.*)|^(?P<text>\w.*)\n(?P<line>[-=~^*+])(?P=line){2,}$"
    indented = r"(?<=\n\n)(?P<indented>(?: {2,}\S.*\n+)+|>>> (?:.+\n)+)"
    text = "\n\n" + text.replace("\r\n", "\n") + "\n"
    names, section, lines, end = {"__name__": "__main__"}, None, [], 0
    blocks = []
    for found in re.finditer(f"(?m){fenced}|{heading}|{indented}", text):
        before, end = text[end : found.start()], found.end()
        if title := found["title"] or found["text"]:
            lines += [found["line"]] if found["line"] not in (None, *lines) else []
            level = len(found["level"]) if found["level"] else lines.index(found["line"]) + 1
            if section is None or level <= section:
                section = level if under and has(under, title) else None
            continue
        code = textwrap.dedent(found["fenced"] or found["indented"] or "")
        is_python = (found["language"] or "").lower().startswith("py") or "python" in before[-12:]
        if is_python or re.search(r"(?m)^(>>> |import |from \S+ import )", code):
            is_picked = (section or not under) and (not near or has(near, before + code))
            blocks.append((code, is_picked))
    while blocks and not blocks[-1][1]:
        blocks.pop()
    for code, is_picked in blocks:  # The others run unseen, for the names that they bind.
        run_steps(code, names, quiet=not is_picked)
""",
    "from_wheel": """
def from_wheel(wheel, pattern, words):
    import glob
    name, version, *_, pythons, abi, platforms = wheel[:-4].split("-")
    python = pythons.split(".")[-1]
    only = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", f"{name}=={version}"]
    only += ["--implementation", python[:2], "--python-version", python[2:], "--abi", abi]
    only += ["--platform", platforms.split(".")[0]]
    top = pathlib.Path(wheel[:-4])
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--target", top]
    if not top.exists():
        subprocess.run([*install, *only], check=True)
    pattern = re.sub(r"^[^/]+[.]data/scripts/", "bin/", pattern)
    pattern = re.sub(r"^[^/]+[.]data/(purelib|platlib|data)/", "", pattern)
    found = [pathlib.Path(path) for path in glob.glob(f"{top}/{pattern}", recursive=True)]
    files = sorted({f for path in found for f in (path, *path.rglob("*")) if f.is_file()})
    print(wheel, "installs", [str(file.relative_to(top)) for file in files] or f"no {pattern}")
    if words:
        print(sum(grep(f, f.read_text(errors="replace"), words) for f in files), "matches")
""",
}
TIMER = """import asyncio, collections, concurrent.futures, copy
import functools, inspect, io, runpy, time
from collections.abc import AsyncIterator, Iterator

def timed(function, setup, args, warmup, repeat):
    loop, load = asyncio.new_event_loop(), functools.lru_cache(None)(runpy.run_path)
    asyncio.set_event_loop(loop)
    async def drain(items):
        return [item async for item in items]
    def wait(value):
        if isinstance(value, concurrent.futures.Future):
            return value.result()
        if inspect.isawaitable(value):
            return loop.run_until_complete(value)
        return wait(drain(value)) if isinstance(value, AsyncIterator) else value
    def finish(value):
        result = wait(value)
        if result is not value:
            finish(result)
        elif isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            collections.deque(value, maxlen=0)
    function, prepared, samples = load(function[0])[function[1]], [], []
    if setup:
        state = load(setup[0])[setup[1]]()
        if inspect.isawaitable(state) or inspect.isasyncgen(state):
            state = wait(state)
        elif inspect.isgenerator(state):
            state = list(state)
        try:
            inspect.signature(function).bind(*args)
        except TypeError:
            prepared = [state]
    for _ in range(warmup + repeat):
        fresh = prepared + copy.deepcopy(args)
        start = time.perf_counter()
        finish(function(*fresh))
        samples.append((time.perf_counter() - start) * 1000)
    return samples[warmup:]
"""
REPORT = """def report(name, metric, samples):
    ordered = sorted(samples)
    for each in dict.fromkeys([metric, "p50", "p95"]):
        place = (float(each[1:]) / 100 if each[0] == "p" else 0.5) * (len(ordered) - 1)
        below, above = ordered[int(place)], ordered[min(int(place) + 1, len(ordered) - 1)]
        ms = statistics.mean(ordered) if each == "mean" else below + (above - below) * (place % 1)
        print(f"{name}: {each} {ms:.4g} ms over {len(ordered)} calls")
"""


def program(text: str) -> str:
    """The lines, after the helpers and the imports that they use."""
    # Later helpers use earlier ones, so going backwards finds them all.
    for name, helper in reversed(HELPERS.items()):
        if f"{name}(" in _code_of(text):
            text = f"{helper.strip()}\n\n{text}"
    code = _code_of(text)
    modules = [
        name
        for name in (*_MODULES.split(), *TOOLS)
        if f"{name}." in code and re.search(rf"\b{name}\.", code)
    ]
    modules = ["scipy.stats" if name == "scipy" else name for name in modules]
    return f"import {', '.join(modules)}\n\n{text}" if modules else text


def _code_of(program: str) -> str:
    """Without its text literals, in which a claim may name anything, `scipy.stats` included."""
    return _LITERAL.sub("", program)
