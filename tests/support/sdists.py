"""The source of a published project, unpacked. Nothing in it is built or run."""

import os
import tarfile

from pypi_simple import PYPI_SIMPLE_ENDPOINT, PyPISimple


def unpack(release, folder):
    """`release` is `name==version`. Returns the project's root, inside `folder`."""
    name, version = release.split("==")
    address = os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("PIP_INDEX_URL")
    with PyPISimple(address or PYPI_SIMPLE_ENDPOINT) as index:
        files = index.get_project_page(name).packages
        [sdist] = [f for f in files if (f.version, f.package_type) == (version, "sdist")]
        index.download_package(sdist, folder / sdist.filename, verify=bool(sdist.digests))
    with tarfile.open(folder / sdist.filename) as archive:
        # Debian 12's Python has no extraction filters.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder / sdist.filename.removesuffix(".tar.gz")
