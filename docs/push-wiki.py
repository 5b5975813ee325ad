"""Send a folder of wiki pages to Citewell."""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("address", help="the source's address")
parser.add_argument("folder", type=Path)
parser.add_argument(
    "--replace", action="store_true", help="remove every other item of the source"
)
arguments = parser.parse_args()
token = os.environ["PUSH_TOKEN"]
pages = list(arguments.folder.glob("*.html"))
if not pages:
    sys.exit(f"{arguments.folder} has no .html file")


def call(method: str, path: str, body: object = None) -> Any:
    url = f"{arguments.address.rstrip('/')}/{path}"
    request = Request(url, json.dumps(body).encode(), method=method)
    request.add_header("Authorization", f"Bearer {token}")
    while True:
        try:
            return json.load(urlopen(request, timeout=60))
        except HTTPError as error:
            if error.code not in (429, 503):
                sys.exit(f"{url}: {error.code} {error.read().decode()}")
            time.sleep(int(error.headers.get("Retry-After", "5")))


upload = call("POST", "uploads")["id"] if arguments.replace else None
for page in pages:
    link = f"https://wiki.example.com/{quote(page.stem)}"
    item = {
        "acl": [{"type": "everyone", "accessType": "grant"}],
        "properties": {"title": page.stem, "url": link},
        "content": {"type": "html", "value": page.read_text(encoding="utf-8")},
    }
    call("PUT", f"items/{quote(page.stem)}", item)
removed = call("POST", f"uploads/{upload}/finish")["removed"] if upload else 0
print(f"{len(pages)} sent, {removed} removed")
