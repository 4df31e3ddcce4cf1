"""What a function loads before its first event. Only handlers import this, and they do so first.

Lambda has been observed to give its init phase whole cores, and a handler only the share that its
memory buys: a seventh of one at 256 MB. So what most invocations need is loaded in init.
"""

import gc
import os
import time
from contextlib import suppress
from typing import Literal

from glossline.errors import GlosslineError

_BEGAN = time.monotonic()
# Lambda gives init ten seconds. If the imports took this long, the preloading might not fit.
_SLOW_START_SECONDS = 2.5

# The imports that follow make some hundred thousand objects that all stay.
gc.set_threshold(200_000)


def start(task: Literal["translate", "extract"] | None = None) -> None:
    """Load the stack's adapters, and for a worker its task's code and engines.

    Outside Lambda this does nothing, so that a handler can be imported with no stack.
    """
    from glossline.entry.wiring import aws

    if not aws.in_lambda(os.environ):
        return
    # numpy's helper threads would spin, on the function's own share of the core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading makes many objects and little garbage, so collecting now would only cost time.
    gc.disable()
    # A fault of the set-up comes again in the handler, which knows how to report it.
    with suppress(GlosslineError):
        services = aws.current().services
        # Lambda limits the init phase, so preloading is skipped if the start is slow already.
        if task and time.monotonic() - _BEGAN < _SLOW_START_SECONDS:
            from glossline.engines.remote import RemoteEngine
            from glossline.pipeline.workers.preloading import preload

            uses = services.config.purposes()
            engines = {services.engine(name, purpose) for name, purpose in uses if purpose == task}
            remote = [engine for engine in engines if isinstance(engine, RemoteEngine)]
            if remote:  # The mock needs neither the checks nor a connection.
                preload(services, task)
                for engine in remote:
                    engine.connect()
    # No later collection need walk what exists now.
    gc.freeze()
    gc.enable()
