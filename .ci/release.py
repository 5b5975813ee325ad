"""Build the release archive for this platform, and prove that it works once unpacked."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import quote

Package = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = "citewell.exe" if sys.platform == "win32" else "citewell"
COMPLETIONS = {
    "bash": "citewell.bash",
    "zsh": "_citewell",
    "fish": "citewell.fish",
    "powershell": "citewell.ps1",
}
LICENCE_NAMES = ("licen", "copying", "notice", "copyright", "unlicense")


def output(*command: str | Path, folder: Path = ROOT) -> str:
    return subprocess.check_output(command, cwd=folder, encoding="utf-8")


def dependencies(packages: list[Package]) -> list[Package]:
    """The other projects' crates that go into the program on this platform."""
    tree = output(
        "cargo", "tree", "--locked", "--edges=normal", "--prefix=none", "--format={p}"
    )
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    return [
        package
        for package in packages
        if package["source"] and (package["name"], f"v{package['version']}") in used
    ]


def licences(packages: list[Package]) -> str:
    """Each crate, with the licence files that it ships."""
    sections = []
    for package in packages:
        files = sorted(Path(package["manifest_path"]).parent.rglob("*"))
        texts = [
            file.read_text(encoding="utf-8", errors="replace")
            for file in files
            if file.is_file()
            and file.suffix != ".rs"
            and file.name.lower().startswith(LICENCE_NAMES)
        ]
        heading = f"==== {package['name']} {package['version']}"
        terms = f"Licence: {package['license']}\nSource: {package['repository']}"
        sections.append("\n\n".join([heading, terms, *texts]))
    return "\n\n".join(sections)


def bill_of_materials(version: str, packages: list[Package]) -> str:
    """In the CycloneDX format, with the checksums that Cargo verified."""
    lock = tomllib.loads((ROOT / "Cargo.lock").read_text(encoding="utf-8"))
    locked = {(entry["name"], entry["version"]): entry for entry in lock["package"]}
    components = []
    for package in packages:
        name, release = package["name"], package["version"]
        # Older crates write "MIT/Apache-2.0", which is no SPDX expression.
        licence = " OR ".join(part.strip() for part in package["license"].split("/"))
        component = {
            "type": "library",
            "name": name,
            "version": release,
            "purl": f"pkg:cargo/{name}@{quote(release)}",
            "licenses": [{"expression": licence}],
            "hashes": [
                {"alg": "SHA-256", "content": locked[name, release]["checksum"]}
            ],
        }
        components.append(component)
    program = {"type": "application", "name": "citewell", "version": version}
    bill = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {"component": program},
        "components": components,
    }
    return json.dumps(bill, indent=2)


def build(binary: Path | None, destination: Path) -> Path:
    host = output("rustc", "--print", "host-tuple").strip()
    listing = ["metadata", "--locked", "--format-version=1", "--filter-platform", host]
    metadata = json.loads(output("cargo", *listing))
    if binary is None:
        output("cargo", "build", "--release", "--locked")
        binary = Path(metadata["target_directory"], "release", PROGRAM)
    version = output(binary, "--version").split()[-1]
    name = f"citewell-{version}-{host}"

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        for part in ["docs", "infra"]:
            shutil.copytree(ROOT / part, folder / part)
        shutil.copy(binary, folder / PROGRAM)
        for file in ["README.md", "CHANGELOG.md", "SECURITY.md", "LICENSE"]:
            shutil.copy(ROOT / file, folder)
        if sys.platform == "linux":
            shutil.copy(ROOT / "infra/citewell.service", folder)
        crates = dependencies(metadata["packages"])
        notices, bill = licences(crates), bill_of_materials(version, crates)
        (folder / "THIRD-PARTY-LICENSES.txt").write_text(notices, encoding="utf-8")
        (folder / "sbom.cdx.json").write_text(bill, encoding="utf-8")
        (folder / "completions").mkdir()
        for shell, file in COMPLETIONS.items():
            script = output(binary, "completions", shell)
            (folder / "completions" / file).write_text(script, encoding="utf-8")
        kind = "zip" if sys.platform == "win32" else "gztar"
        return Path(shutil.make_archive(str(destination / name), kind, scratch, name))


def write_checksum(archive: Path) -> None:
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    Path(f"{archive}.sha256").write_bytes(f"{digest}  {archive.name}\n".encode())


def check(archive: Path) -> None:
    """Unpack it outside the checkout, and get a cited answer."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.unpack_archive(archive, folder)
        [program] = folder.glob(f"*/{PROGRAM}")
        (folder / "policies").mkdir()
        (folder / "policies/leave.md").write_text("Parental leave is 16 weeks long.")
        output(program, "init", "policies", folder=folder)
        settings = folder / "citewell.toml"
        settings.write_text(settings.read_text().replace('"local"', '"keyword"'))
        question = "How long is parental leave?"
        reply = json.loads(output(program, "ask", "--json", question, folder=folder))
    cited = [citation["path"] for citation in reply["citations"]]
    if cited != ["leave.md"] or "16 weeks" not in reply["text"]:
        sys.exit(f"the unpacked program gave no cited answer: {reply}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="pack this one, and build nothing")
    parser.add_argument("--to", type=Path, default=ROOT / "target/dist")
    options = parser.parse_args()
    os.environ.pop("CITEWELL_CONFIG", None)
    archive = build(options.binary and options.binary.resolve(), options.to.resolve())
    write_checksum(archive)
    check(archive)
    print(archive)


if __name__ == "__main__":
    main()
