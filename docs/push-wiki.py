"""Send a folder of wiki pages to Citewell: push-wiki.py SOURCE_ADDRESS FOLDER."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

address, folder = sys.argv[1:]
token = os.environ["PUSH_TOKEN"]
pages = list(Path(folder).glob("*.html")) or sys.exit(f"{folder} has no .html file")


def call(method: str, path: str, body: object = None) -> Any:
    url = f"{address.rstrip('/')}/{path}"
    request = Request(url, json.dumps(body).encode(), method=method)
    request.add_header("Authorization", f"Bearer {token}")
    while True:
        try:
            return json.load(urlopen(request, timeout=60))
        except HTTPError as error:
            if error.code not in (429, 503):
                sys.exit(f"{url}: {error.code} {error.read().decode()}")
            time.sleep(int(error.headers.get("Retry-After", "5")))


upload = call("POST", "uploads")["id"]
for page in pages:
    link = f"https://wiki.example.com/{quote(page.stem)}"
    item = {
        "acl": [{"type": "everyone", "accessType": "grant"}],
        "properties": {"title": page.stem, "url": link},
        "content": {"type": "html", "value": page.read_text(encoding="utf-8")},
    }
    call("PUT", f"items/{quote(page.stem)}", item)
removed = call("POST", f"uploads/{upload}/finish")["removed"]
print(f"{len(pages)} sent, {removed} removed")
