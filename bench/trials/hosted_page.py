"""The hosted page's cold and warm times on ministack, beside `glossline ui` on the same stack.

Run `python -m bench.trials.hosted_page` after `make test-deploy`, which installs the tools.
Times are medians of the clock in Chromium, from sending a request to the end of its reply.
"""

import json
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from glossline.client.api import Client
from glossline_cli.api.target import Target
from glossline_cli.deploying.emulator import dummy_session
from tests.deploy.hosted import hosted_stack, invited, sign_in_first_time
from tests.deploy.tools import Deployment, eventually
from tests.support.browser import launched, served
from tests.support.stack import label

RECORDS, ROUNDS, COLD_STARTS = 60, 11, 5
QUEUE = "queue?type=label&language=de"
REQUESTS = {
    "record": ("GET", "record?type=label&id=1"),
    "queue": ("GET", QUEUE),
    "workbook": ("POST", "download?type=label&language=de&suffix=.xlsx"),
}
_TIMED_FETCH = """async ([method, address]) => {
    const began = performance.now();
    const reply = await fetch(address, { method });
    await reply.arrayBuffer();
    if (!reply.ok) throw new Error(`${address}: ${reply.status}`);
    return performance.now() - began;
}"""


def milliseconds(page: Any, name: str) -> float:
    return float(page.evaluate(_TIMED_FETCH, list(REQUESTS[name])))


def warm_times(hosted: Any, local: Any, name: str) -> dict[str, float]:
    on_stack, on_laptop = [], []
    for _ in range(ROUNDS):
        on_stack.append(milliseconds(hosted, name))
        on_laptop.append(milliseconds(local, name))
    return {
        "hosted_ms": round(median(on_stack)),
        "local_ms": round(median(on_laptop)),
        "ratio": round(median(on_stack) / median(on_laptop), 2),
    }


def cold_time(deployment: Deployment, hosted: Any) -> float:
    """A record's page from a new process of the page's function. The API's function stays warm."""
    lambdas, name = deployment.client("lambda"), deployment.physical("PageFunction")
    variables = lambdas.get_function_configuration(FunctionName=name)["Environment"]["Variables"]
    # As on AWS, a changed setting ends the function's processes.
    changed = {"Variables": {**variables, "CHANGED_AT": str(time.time())}}
    lambdas.update_function_configuration(FunctionName=name, Environment=changed)
    lambdas.get_waiter("function_updated_v2").wait(FunctionName=name)
    return milliseconds(hosted, "record")


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        hosted_stack(Path(folder)) as deployment,
        Client(url=deployment.variables["GLOSSLINE_API_URL"], session=dummy_session()) as api,
        launched() as chromium,
        served(chromium, Target(api)) as open_locally,
    ):
        for number in range(RECORDS):
            api.save(label(f"Basket {number}", str(number)))
        eventually(lambda: len(list(api.list("label", status="done"))) == RECORDS)
        address, first_password = invited(deployment, "anna@example.com", "staff")
        hosted, local = chromium.new_page(), open_locally(QUEUE)
        hosted.goto(f"{address}/{QUEUE}")
        sign_in_first_time(hosted, "anna@example.com", first_password)
        hosted.wait_for_load_state("networkidle")
        times: dict[str, Any] = {name: warm_times(hosted, local, name) for name in REQUESTS}
        times["cold_ms"] = round(median(cold_time(deployment, hosted) for _ in range(COLD_STARTS)))
    print(json.dumps(times, indent=2))


if __name__ == "__main__":
    main()
