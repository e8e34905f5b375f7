"""A running workbench, for the tests and the benchmarks."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def served(folder="."):
    """The process, whose `url` has the secret and whose `root` has not. It ends as with Ctrl-C."""
    command = [sys.executable, "-m", "tagsetc", "open", str(folder), "--no-browser", "--annotator", "me"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.url = process.stdout.readline().strip()
        process.root = process.url.partition("/?")[0]
        try:
            yield process
        finally:
            process.terminate()
            errors = process.communicate()[1]
        assert "Traceback" not in errors, errors


def press(page, *keys):
    """Waits until the server has answered them all."""
    page.wait_for_selector("#desk[data-waiting]")
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("#desk[data-waiting='0']")


def shown(page, part):
    """The `word`, `tag` or `lemma` of each token in hand."""
    return page.locator(f".token .{part}").all_inner_texts()
