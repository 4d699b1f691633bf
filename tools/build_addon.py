"""Builds the add-on into dist/*.ankiaddon. It needs only Python and pip."""

import argparse
import io
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from hashlib import sha256
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = json.loads((ROOT / "vendor" / "pins.json").read_bytes())
_DOWNLOADS = ROOT / "build" / "wheels"
_NOT_IN_ANKI = re.compile(r"(^|/)(__pycache__|cli|__main__\.py|meta\.json)(/|$)|\.(pot?|mo)$")
_NOT_AT_RUNTIME = re.compile(r"/(tests|include|_examples)/|\.(pyi|pxd|a|lib)$")


def build(platforms: list[str], folder: Path = ROOT / "dist") -> Path:
    source = (ROOT / "addon" / "ssp_mmc" / "version.py").read_text("utf-8")
    version = re.findall(r'__version__ = "(.+)"', source)[0]
    suffix = f"-{platforms[0]}" if len(platforms) == 1 else ""
    target = folder / f"ssp-mmc-{version}{suffix}.ankiaddon"
    contents = dict(_contents(platforms, version))
    folder.mkdir(parents=True, exist_ok=True)
    target.write_bytes(_zipped(contents))
    return target


def bundled_numpy(platform: str) -> bytes:
    """Returns the archive that the add-on ships, which is numpy's wheel less what never runs."""
    with zipfile.ZipFile(_wheel("numpy", PINS["numpy"][platform])) as wheel:
        kept = {n: wheel.read(n) for n in wheel.namelist() if not _NOT_AT_RUNTIME.search(n)}
    return _zipped(kept)


def fetch_wheels() -> None:
    """Downloads all that a build can need, so that later builds work without a network."""
    for name in ("plotly", "polib"):
        _wheel(name, PINS[name])
    for pin in PINS["numpy"].values():
        _wheel("numpy", pin)


def _contents(platforms: list[str], version: str) -> Iterator[tuple[str, bytes]]:
    manifest = json.loads((ROOT / "manifest.json").read_bytes()) | {"human_version": version}
    yield "manifest.json", json.dumps(manifest, indent=2).encode()
    for name in ("LICENSE", "vendor/README.md"):
        yield name, (ROOT / name).read_bytes()
    for path in sorted((ROOT / "addon").rglob("*")):
        name = path.relative_to(ROOT / "addon").as_posix()
        if path.suffix == ".po":
            yield f"ssp_mmc/locale/{path.stem}/LC_MESSAGES/ssp_mmc.mo", _compiled(path)
        elif path.is_file() and not _NOT_IN_ANKI.search(name):
            yield name, path.read_bytes()
    with zipfile.ZipFile(_wheel("plotly", PINS["plotly"])) as wheel:
        yield "ssp_mmc/report/plotly.min.js", wheel.read("plotly/package_data/plotly.min.js")
        licence = f"plotly-{PINS['plotly']['version']}.dist-info/licenses/LICENSE.txt"
        yield "vendor/plotly-LICENSE.txt", wheel.read(licence)
    for platform in platforms:
        pin = PINS["numpy"][platform]
        python = PINS["python"].replace(".", "")
        yield f"vendor/numpy-{pin['version']}-cp{python}-{platform}.zip", bundled_numpy(platform)


def _compiled(catalogue: Path) -> bytes:
    # polib is pure Python, so it can be imported straight from its wheel.
    sys.path.append(str(_wheel("polib", PINS["polib"])))
    return bytes(import_module("polib").pofile(str(catalogue)).to_binary())


def _wheel(name: str, pin: dict[str, str]) -> Path:
    path = _DOWNLOADS / f"{pin['sha256']}.whl"
    if not path.exists():
        _DOWNLOADS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_DOWNLOADS) as folder:
            options = [
                "--no-deps",
                "--only-binary=:all:",
                "--python-version",
                PINS["python"],
                "--platform",
                pin["tag"],
            ]
            command = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "-q",
                *options,
                "-d",
                folder,
                f"{name}=={pin['version']}",
            ]
            subprocess.run(command, check=True)
            next(Path(folder).iterdir()).rename(path)
    if sha256(path.read_bytes()).hexdigest() != pin["sha256"]:
        path.unlink()
        raise SystemExit(f"{name} for {pin['tag']} does not match its pinned hash.")
    return path


def _zipped(contents: dict[str, bytes]) -> bytes:
    """Returns a zip archive without timestamps, so that the same source gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            method = zipfile.ZIP_STORED if name.endswith(".zip") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--platform", choices=list(PINS["numpy"]), help="bundle numpy for this one only"
    )
    chosen = parser.parse_args().platform
    built = build([chosen] if chosen else list(PINS["numpy"]))
    print(f"{built} ({built.stat().st_size / 1e6:.0f} MB)")
