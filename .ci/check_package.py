"""Write each kind of app package and validate what is in it. Run by check-package."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from jsonschema import Draft7Validator
from openapi_spec_validator import OpenAPIV30SpecValidator

CONFIG = """\
public_url = "https://citewell.example.com"

[microsoft]
tenant_id = "11111111-1111-4111-8111-111111111111"
client_id = "22222222-2222-4222-8222-222222222222"

[bot]
name = "Ask Larkspur Instruments"
examples = ["How do I book leave?", "Who approves travel?"]
de.examples = ["Wie buche ich Urlaub?"]

[copilot]
auth_reference_id = "example-auth-reference"
"""

SCHEMAS = {
    "manifest.json": "teams/v1.30/MicrosoftTeams.schema.json",
    "declarativeAgent.json": "copilot/declarative-agent/v1.8/schema.json",
    "plugin.json": "copilot/plugin/v2.4/schema.json",
}
LANGUAGE_SCHEMA = "teams/v1.30/MicrosoftTeams.Localization.schema.json"

APP = frozenset({"manifest.json", "color.png", "outline.png"})
AGENT = APP | {"declarativeAgent.json", "plugin.json"}


@dataclass(frozen=True)
class Kind:
    """A way to call `citewell package`, and the files that it must produce."""

    flags: tuple[str, ...]
    files: frozenset[str]
    dynamic: bool = False


KINDS = (
    Kind((), AGENT),
    Kind(("--only", "bot"), APP),
    Kind(("--only", "agent"), AGENT),
    Kind(("--plugin", "api"), AGENT | {"openapi.json"}),
    Kind(("--plugin", "dynamic"), AGENT, dynamic=True),
)


def keep_ref_siblings(node: dict[str, Any]) -> dict[str, Any]:
    """Move `$ref` into `allOf`, or draft 7 would skip the length limits beside it."""
    if "$ref" in node and len(node) > 1:
        node.setdefault("allOf", []).append({"$ref": node.pop("$ref")})
    return node


def schema_faults(name: str, document: Any, kind: Kind, schemas: Path) -> Iterator[str]:
    """Validate one JSON file. Any file not known by name must be a language file."""
    if name == "openapi.json":
        for error in OpenAPIV30SpecValidator(document).iter_errors():
            yield error.message
        return

    path = schemas / SCHEMAS.get(name, LANGUAGE_SCHEMA)
    schema = json.loads(path.read_bytes(), object_hook=keep_ref_siblings)
    if name == "plugin.json" and kind.dynamic:
        # A spec with nothing but a URL matches both the OpenAPI and the MCP branch of
        # this schema copy's oneOf, and so fails it. Hold it to the MCP branch alone.
        runtime = schema["$defs"]["runtime"]["properties"]
        runtime["spec"] = {"$ref": "#/$defs/mcp-execution-spec"}

    # The schemas declare draft 4 but use later keywords, which draft 4 would skip.
    validator = Draft7Validator(schema, format_checker=Draft7Validator.FORMAT_CHECKER)
    for fault in validator.iter_errors(document):
        yield f"{fault.json_path}: {fault.message}"


def package_faults(package: ZipFile, kind: Kind, schemas: Path) -> Iterator[str]:
    """List what is missing from a package, and what is wrong in its JSON files."""
    names = package.namelist()
    for name in sorted(kind.files.difference(names)):
        yield f"{name}: missing"

    for name in names:
        if not name.endswith(".json"):
            continue
        try:
            text = package.read(name).decode()
            document = json.loads(text)
        except ValueError as error:
            yield f"{name}: not JSON: {error}"
            continue
        for placeholder in re.findall(r"\$\{\{\w+\}\}", text):
            yield f"{name}: {placeholder} was not filled in"
        for fault in schema_faults(name, document, kind, schemas):
            yield f"{name}: {fault}"


def check(binary: Path, kind: Kind, schemas: Path) -> list[str]:
    """Write one kind of package in a scratch folder and return its faults."""
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "citewell.toml")
        config.write_text(CONFIG, encoding="utf-8")
        out = Path(scratch, "package.zip")
        # A developer's CLIENT_ID or TENANT_ID would override the scratch file.
        env = {"PATH": os.defpath, "HOME": scratch, "CITEWELL_CONFIG": str(config)}
        run = subprocess.run(
            [str(binary), "package", "--out", str(out), *kind.flags],
            cwd=scratch,
            env=env,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        if run.returncode != 0:
            return [f"exited with {run.returncode}: {run.stderr.strip()}"]
        try:
            package = ZipFile(out)
        except (OSError, BadZipFile) as error:
            return [f"wrote no zip: {error}"]
        with package:
            return list(package_faults(package, kind, schemas))


def main() -> int:
    """Check every kind, and fail if any has a fault."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("schemas", type=Path, help="the json-schemas folder")
    args = parser.parse_args()

    failed = False
    for kind in KINDS:
        faults = check(args.binary.resolve(), kind, args.schemas)
        print("FAIL" if faults else "ok  ", "citewell package", *kind.flags)
        for fault in faults:
            print(f"     {fault}")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
