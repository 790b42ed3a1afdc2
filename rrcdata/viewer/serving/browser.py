"""Opening the user's browser."""

import os
import subprocess
import sys
import threading
from contextlib import suppress


def open_in_browser(url: str) -> None:
    """Returns at once, though some browsers do not return before they are closed."""
    threading.Thread(target=_launch, args=(url,), name="rrcdata browser", daemon=True).start()


def _launch(url: str) -> None:
    """From a process of its own, so that the browser's chatter stays out of our output and Ctrl-C spares it."""
    # Without TERM, Python passes over text browsers such as lynx, which could not show the page.
    environment = {name: value for name, value in os.environ.items() if name != "TERM"}
    nothing = subprocess.DEVNULL
    # The address may be a secret, and other users can see a process's arguments.
    command = [sys.executable, "-I", "-c", "import webbrowser; webbrowser.open_new_tab(input())"]
    with suppress(OSError):  # the address is printed anyway
        subprocess.run(
            command, env=environment, input=url.encode(), stdout=nothing, stderr=nothing, start_new_session=True
        )
