"""What a thousand pages cost, from the units that the real handlers use.

    python -m bench.documents.costs SETS

Orders are uploaded and saved one at a time: as they are, and again as pictures with no text. A
stand-in for the model answers with the labels, and transcribes a picture with its page's own text.
`bench/harness/metered.py` says how GB-seconds are computed. Storage is left out.
"""

import argparse
from collections import Counter
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from bench.catalog_cost import bill
from bench.documents import sets
from bench.harness.metered import MeteredStack
from bench.harness.prices import PRICES
from bench.harness.stack import ROOT
from bench.harness.tokens import token_counter
from bench.measures.scaling import work_off
from glossline.contracts.files import id_of
from glossline.documents.sandbox import read, render_pages
from glossline.engines import mock
from glossline.engines.models import price_of
from glossline.engines.registry import default_model
from glossline.local.configuration import checked
from glossline.pipeline.sampling import LEAST_SHARE
from glossline.pipeline.spending import cost
from glossline.ports.engine import Picture
from tests.support.models.model_server import ModelServer

_FILES = 21


class StandIn:
    """Answers for the file that is being saved. Its pages may be asked for in any order."""

    def __init__(self) -> None:
        self.labels: dict[str, Any] = {}
        self.texts: dict[bytes, str] = {}
        self.picture_tokens = 0

    def __call__(self, call: Any) -> Any:
        if call.purpose == "extract.transcribe":
            [picture] = call.messages[0].pictures
            self.picture_tokens += Picture(b"", *Image.open(BytesIO(picture.jpeg)).size).tokens
            return {"text": self.texts[picture.jpeg]}
        return self.labels if call.purpose == "extract" else mock.answer(call)


def as_scan(content: bytes, numbers: list[int]) -> bytes:
    first, *others = (Image.open(BytesIO(jpeg)) for jpeg in render_pages(content, numbers))
    output = BytesIO()
    first.save(output, "PDF", save_all=True, append_images=others)
    return output.getvalue()


def upload_and_save(stack: MeteredStack, content: bytes) -> None:
    file = id_of(content)
    reply = stack.api.call("POST", "/files", body={"sha256": file, "bytes": len(content)})
    stack.cloud.store("PUT", reply["upload"]["url"], content, None)
    fields = {"document": {"file": file}}
    stack.save({"type": "order", "id": file, "base_language": "en-US", "fields": fields})
    work_off(stack)


def units(orders: list[sets.Labelled], is_scanned: bool) -> Counter[str]:
    """What the orders use together. The first only warms the functions."""
    schema = {"type": "object", "properties": {name: sets.FIELDS[name] for name in sets.ORDER}}
    extract = {"from": ["document"], "schema": schema, "proofread": LEAST_SHARE}
    order_type = {"formats": {"document": "file"}, "extract": extract}
    config = checked({"types": {"order": order_type}}, ROOT)
    model = StandIn()
    with (
        ModelServer(model, count_tokens=token_counter()) as server,
        MeteredStack(config, server) as stack,
    ):
        used = stack.cloud.used
        for number, order in enumerate(orders):
            if number == 1:
                used.clear()
                server.exchanges.clear()
                stack.log.write_bytes(b"")
                model.picture_tokens = 0
            content, model.labels = order.path.read_bytes(), dict(order.labels)
            pages = read(content).pages
            numbers = [page.number for page in pages]
            content = as_scan(content, numbers) if is_scanned else content
            texts = [page.text for page in pages]
            model.texts = dict(zip(render_pages(content, numbers), texts, strict=True))
            upload_and_save(stack, content)
            used["pages"] += len(pages)
        billed = bill(server.exchanges)
        used["input"] = billed["input_tokens"] + model.picture_tokens
        used.update(output=billed["output_tokens"], calls=billed["calls"])
        used["log bytes"] = stack.log.stat().st_size
        return used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    orders = sets.orders(parser.parse_args().sets)[:_FILES]
    with_text = [order for order in orders if not read(order.path.read_bytes()).to_transcribe]
    for kind in ("text", "scanned"):
        used = units(with_text, is_scanned=kind == "scanned")
        tokens = {name: used[name] for name in ("input", "output")}
        dollars = {"Model": cost(tokens, price_of(default_model("bedrock") or ""))}
        for service, prices in PRICES.items():
            dollars[service] = sum(used[unit] * price for unit, price in prices.items())
        print(f"{kind}: {len(with_text) - 1} files used", {k: round(n) for k, n in used.items()})
        for name, amount in dollars.items():
            print(f"  {name:<16} ${1000 * amount / used['pages']:.3f} for a thousand pages")


if __name__ == "__main__":
    main()
