"""A build backend (PEP 517) that needs nothing, so that pip can install the client with no network."""

import base64
import hashlib
import re
import tarfile
import zipfile
from pathlib import Path

PACKAGE = ["ballast/__init__.py", "ballast/py.typed"]


def _project(key: str) -> str:
    # Python 3.10 has no TOML reader.
    return str(re.findall(rf'^{key} = "(.*)"$', Path("pyproject.toml").read_text("utf-8"), re.MULTILINE)[0])


def _release() -> str:
    return f"{_project('name').replace('-', '_')}-{_project('version')}"


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    info, name = f"{_release()}.dist-info", f"{_release()}-py3-none-any.whl"
    fields = {"Name": "name", "Version": "version", "Summary": "description", "Requires-Python": "requires-python"}
    files = {path: Path(path).read_bytes() for path in PACKAGE}
    files[f"{info}/METADATA"] = ("Metadata-Version: 2.1\n" + "".join(f"{f}: {_project(k)}\n" for f, k in fields.items())).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: ballast\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/RECORD"] = ("".join(_record(*file) for file in files.items()) + f"{info}/RECORD,,\n").encode()
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{_release()}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for path in ["pyproject.toml", "backend.py", *PACKAGE]:
            archive.add(path, f"{_release()}/{path}")
    return name
