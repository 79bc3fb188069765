import base64
import hashlib
import io
import tarfile
import uuid
import zipfile
from textwrap import dedent

from support.server import Server


def wheel(name, version, files, metadata):
    info = f"{name}-{version}.dist-info"
    contents = {path.replace("INFO/", f"{info}/"): dedent(text) for path, text in files.items()}
    contents[f"{info}/METADATA"] = metadata
    contents[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = contents.pop(f"{info}/RECORD", "")
    for path, text in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).rstrip(b"=")
        record += f"{path},sha256={digest.decode()},{len(text.encode())}\n"
    contents[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in contents.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return data.getvalue()


def sdist(name, version, files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"{name}-{version}/{path}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


class Index(Server):
    """A package index that serves real wheels."""

    def __init__(self, tls=None):
        super().__init__(tls)
        # Ports are reused and caches are shared, so each index has an address of its own.
        self._root = f"/{uuid.uuid4().hex}"
        self.address = f"{self.url}{self._root}/simple"
        self._files = {}

    def require_login(self, user, password):
        self.login = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()

    def route_ending(self, end):
        (path,) = (path for path in self.routes if path.endswith(end))
        return path

    def html(self, name):
        links = (
            f'<a href="{file["url"]}#sha256={file["hashes"]["sha256"]}">{file["filename"]}</a>\n'
            for file in self._files[name]
        )
        return f"<!DOCTYPE html><html><body>\n{''.join(links)}</body></html>\n".encode()

    def save(self, folder):
        """Writes the files to a folder, and beside them in `simple` an index of them."""
        for name, files in self._files.items():
            (folder / "simple" / name).mkdir(parents=True)
            page = self.html(name).replace(f"{self.url}{self._root}/files".encode(), b"../..")
            (folder / "simple" / name / "index.html").write_bytes(page)
            for filename in (file["filename"] for file in files):
                (folder / filename).write_bytes(self.routes[self.route_ending(filename)][2])

    def publish(
        self,
        name,
        version,
        files="",
        *,
        requires=(),
        python=None,
        readme="",
        day="2024-01-01",
        yanked=False,
        source=None,
        urls=(),
        tag="py3-none-any",
    ):
        """`files` is the text of the package's __init__.py, a mapping of paths, or None."""
        headers = [
            f"Name: {name}",
            f"Version: {version}",
            *(f"Requires-Dist: {r}" for r in requires),
        ]
        headers += [f"Requires-Python: {python}"] if python else []
        headers += [f"Project-URL: Source, {url}" for url in urls]
        headers += ["Description-Content-Type: text/markdown"]
        metadata = "\n".join(["Metadata-Version: 2.1", *headers, "", dedent(readme)])
        if isinstance(files, str):
            files = {f"{name}/__init__.py": files}
        archives = {}
        if files is not None:
            archives[f"{name}-{version}-{tag}.whl"] = wheel(name, version, files, metadata)
        if source is not None:
            members = {"PKG-INFO": metadata, **source}
            archives[f"{name}-{version}.tar.gz"] = sdist(name, version, members)
        listed = self._files.setdefault(name, [])
        for filename, data in archives.items():
            self.routes[f"{self._root}/files/{filename}"] = 200, {}, data
            listed.append(
                {
                    "filename": filename,
                    "url": f"{self.url}{self._root}/files/{filename}",
                    "hashes": {"sha256": hashlib.sha256(data).hexdigest()},
                    "requires-python": python,
                    "upload-time": f"{day}T12:00:00Z",
                    "size": len(data),
                    "yanked": yanked,
                }
            )
        page = {"meta": {"api-version": "1.0"}, "name": name, "files": listed}
        kind = {"Content-Type": "application/vnd.pypi.simple.v1+json"}
        self.routes[f"{self._root}/simple/{name}/"] = 200, kind, page
