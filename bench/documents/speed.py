"""Measure the CPU of reading PDFs beside pdfplumber's, and how time and memory grow with pages.

    python -m bench.documents.speed SETS

Ours includes starting the child process for each file. pdfplumber runs in this process, already
imported, and gives each page's text and words. The long files repeat the reports' pages.
"""

import argparse
import resource
import subprocess
import sys
import time
from io import BytesIO
from itertools import cycle
from pathlib import Path

import pdfplumber
import pypdfium2

from bench.documents import sets
from glossline.documents.sandbox import read, render_pages

_FILES_OF_A_SET = 15
# A child's peak counts its parent's size, so a small parent of its own measures it.
_PEAK = (
    "import resource, sys; from glossline.documents.sandbox import read;"
    "read(sys.stdin.buffer.read()); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def compare(paths: list[Path]) -> str:
    ours = theirs = pages = 0
    for path in paths:
        start = cpu_seconds()
        pages += len(read(path.read_bytes()).pages)
        middle = cpu_seconds()
        with pdfplumber.open(path) as pdf:
            for page in pdf.pages:
                page.extract_text()
                page.extract_words()
        ours, theirs = ours + middle - start, theirs + cpu_seconds() - middle
    return (
        f"{pages} pages, {1000 * ours / pages:.0f} ms a page, {ours / theirs:.0%} of pdfplumber's"
    )


def long_pdf(paths: list[Path], pages: int) -> bytes:
    joined, sources = pypdfium2.PdfDocument.new(), cycle(paths)
    while len(joined) < pages:
        source = pypdfium2.PdfDocument(next(sources))
        joined.import_pages(source, list(range(min(len(source), pages - len(joined)))))
    output = BytesIO()
    joined.save(output)
    return output.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    folder = parser.parse_args().sets
    orders, reports, receipts = (
        [document.path for document in load(folder)[:_FILES_OF_A_SET]]
        for load in (sets.orders, sets.reports, sets.receipts)
    )
    print("orders:", compare(orders))
    print("reports:", compare(reports))
    start = cpu_seconds()
    for path in receipts:
        read(path.read_bytes())
        render_pages(path.read_bytes(), [1])
    print(f"scans, read and rendered: {1000 * (cpu_seconds() - start) / len(receipts):.0f} ms each")
    for pages in (50, 150, 500):
        data = long_pdf(reports[:5], pages)
        start = cpu_seconds()
        stored = read(data).to_bytes()
        seconds = cpu_seconds() - start
        peak = int(subprocess.check_output([sys.executable, "-c", _PEAK], input=data))
        print(f"{pages} pages: {seconds:.1f} s, {peak / 1024:.0f} MB, {len(stored):,} bytes stored")


if __name__ == "__main__":
    main()
