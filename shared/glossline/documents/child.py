"""The process that `sandbox.py` starts. It reads the file on its standard input.

With no arguments it writes the file's `Reading`. With page numbers it writes a line for each page,
which is its JPEG in base64.
"""

import gc
import json
import os
import sys
import threading
import time
from base64 import b64encode
from io import BytesIO

from glossline.documents.opening import OpenFile
from glossline.documents.sandbox import REFUSED, STARTED
from glossline.errors import Park

_JPEG_QUALITY = 85
_MEMORY_BYTES = 1_200_000_000
_SECONDS_BETWEEN_LOOKS = 0.02
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> int:
    """Read a file from stdin, and write its reading or page pictures. Returns the exit code."""
    _cap_memory()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    output = sys.stdout.buffer
    output.write(STARTED)
    output.flush()
    try:
        file = OpenFile(sys.stdin.buffer.read())
        numbers = list(map(int, sys.argv[1:]))
        if numbers:
            output.write(b"\n".join(b64encode(_jpeg_of(file, number)) for number in numbers))
        else:
            output.write(file.read().to_bytes())
    except Park as park:
        output.write(json.dumps([park.code, park.message]).encode())
        return REFUSED
    return 0


def _jpeg_of(file: OpenFile, number: int) -> bytes:
    output = BytesIO()
    file.draw(number).save(output, "JPEG", quality=_JPEG_QUALITY)
    return output.getvalue()


def _cap_memory() -> None:
    """Limit this process's memory, so that a file that needs too much ends only this process."""
    if sys.platform == "win32":  # It has no `resource` module, so only the time is limited there.
        return
    import resource

    def exit_when_over_cap() -> None:
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < _MEMORY_BYTES:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crash must not leave the file on a disk.
    if sys.platform == "darwin":  # macOS does not enforce RLIMIT_AS.
        threading.Thread(target=exit_when_over_cap, daemon=True).start()
    else:
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # Tidying up the interpreter would take as long as reading a page.
