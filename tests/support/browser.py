"""Opens a page in headless Chromium."""

import html
import json
import re
import shutil
from pathlib import Path
from typing import Any

from command import Test, execute

WATCH = "<script>var errors = []; addEventListener('error', (e) => errors.push(e.message))</script>"
QUERIES = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((each) => each.textContent);
const rows = (selector) => all(selector).map((row) => [...row.cells].map((c) => c.textContent));
"""


class BrowserTest(Test):
    def ask_page(self, page: Path, script: str, width: int = 1280) -> Any:
        """Runs the body of a function in the finished page, and returns its result."""
        if not shutil.which("chromium"):
            self.skipTest("Chromium is not installed")
        probe = f"""<script>{QUERIES}
            document.title = JSON.stringify([errors, (() => {{ {script} }})()])</script>"""
        text = page.read_text().replace("<body>", "<body>" + WATCH, 1)
        page.write_text(text + probe)
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
        flags += [f"--user-data-dir={self.folder}/profile", f"--window-size={width},900"]
        document = execute(["chromium", *flags, page.as_uri()]).out
        title = re.findall("<title>(.*?)</title>", document)[0]
        errors, answer = json.loads(html.unescape(title))
        self.assertEqual(errors, [])
        return answer
