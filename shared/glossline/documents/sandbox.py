"""Read and render files in a child process, so that a crash or a bomb fails only its own file.

The child is a fresh interpreter behind pipes. That works on Lambda, which has no shared memory, and
from any thread, although PDFium is not thread-safe. It gets none of the parent's credentials.
"""

import json
import os
import subprocess
import sys
import threading
from base64 import b64decode
from collections.abc import Sequence

from glossline import limits
from glossline.documents.reading import Reading
from glossline.errors import Alert, Park

SECONDS = 120
STARTED = b"started\n"
"""The child's first output. Without it, the installation is at fault and not the file."""
REFUSED = 3
"""The child's exit status when it has written a code and a message in place of its result."""

# What an interpreter may need in order to start.
_INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")
# One child for each core. On Lambda that is two, and the function has memory for two at their cap.
_TURNS = threading.Semaphore(os.cpu_count() or 1)


def read(data: bytes, seconds: float = SECONDS) -> Reading:
    """The text of a file, whose kind is told by its content. Raises `Park` with the cause."""
    return Reading.from_bytes(_run_child(data, [], seconds))


def render_pages(data: bytes, numbers: Sequence[int], seconds: float = SECONDS) -> list[bytes]:
    """Each page as a JPEG of the size that its `Page` states. Raises `Park` if one has none."""
    return [b64decode(line) for line in _run_child(data, numbers, seconds).splitlines()]


def _run_child(data: bytes, pages_to_render: Sequence[int], seconds: float) -> bytes:
    """Parse the file in a child process, and return its output. A bad file raises `Park`."""
    if len(data) > limits.FILE_BYTES:
        message = f"The file has {len(data):,} bytes; the limit is {limits.FILE_BYTES:,}."
        raise Park("file_too_large", message)
    command = [sys.executable, "-P", "-m", "glossline.documents.child", *map(str, pages_to_render)]
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    try:
        with _TURNS:
            child = subprocess.run(
                command, input=data, capture_output=True, env=environment, timeout=seconds
            )
    except subprocess.TimeoutExpired:
        message = f"Reading the file takes more than {seconds:.0f} seconds."
        raise Park("file_too_large", message) from None
    if not child.stdout.startswith(STARTED):
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Alert("reader_missing", f"The reader of files did not start. {cause}")
    output = child.stdout.removeprefix(STARTED)
    if child.returncode == REFUSED:
        code, message = json.loads(output)
        raise Park(code, message)
    if child.returncode:
        message = "The file crashed the reader: it is damaged, or needs too much memory."
        raise Park("bad_file", message)
    return output
