"""A run's results against their targets, and as the tables of docs/performance.md."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Results = Mapping[str, Any]
Rows = Sequence[Sequence[str]]

# With the most that AWS may cost for a million.
_KINDS = {"label": ("labels", 28), "ad": ("ads", 33), "bulk_label": ("bulk labels", 10)}
# With the most that each may cost, in times its token floor.
_CATALOGS = {
    "catalog": ("all keys, `proofread: auto`", 1.35),
    "catalog_clean": ("keys whose human translations pass the checks, `proofread: 0`", 1.18),
    "catalog_one": ("one language, `proofread: 0`", 1.3),
}
# Each cell is a format string over the results. The first row is the heading.
_BESIDE = (
    ("Measure", "Glossline", "Compared with"),
    (
        "`catalog`: {catalog[keys]:,} strings, 7 languages, first answers",
        "{catalog[ratio]:.2f}× the floor, {catalog[calls]} calls",
        "i18n-ai-translate 5.1.0: 2.65×; Lingo.dev 0.138.8: 3.01×",
    ),
    *(
        (
            f"`{run}`: {name}. The cost includes repairs",
            f"{{{run}[with_repairs][ratio]:.2f}}×, {{{run}[with_repairs][calls]}} calls",
            f'a model that ignores `per_row` and `""`: {{{run}[in_full]:.2f}}×',
        )
        for run, (name, _) in _CATALOGS.items()
    ),
    (
        "`catalog_objections`: all keys, and a reader that objects to 1 value in 25",
        "{catalog_objections[with_repairs][ratio]:.2f}×, "
        "{catalog_objections[with_repairs][calls]} calls",
        "",
    ),
    ("After editing 1%", "{catalog[edited][share]:.1%} of the first cost", ""),
    (
        "`html`: input tokens, {html[pages]} pages",
        "{html[ours]:,}",
        "baseline on raw HTML: {html[baseline_raw]:,}",
    ),
    (
        "`ads`: 200 ads, at load {runs[ads][load]:.0f}",
        "{ads[ours][seconds]:.1f} s, {ads[ours][gb_seconds]:.0f} GB-seconds",
        "baseline: {ads[baseline][seconds]:.1f} s, {ads[baseline][gb_seconds]:.0f} GB-seconds",
    ),
    (
        "`quota`: tenfold overload, at load {runs[quota][load]:.0f}",
        "{quota[ours][used]:.0%} of quota used, {quota[ours][throttled]:.0%} of calls throttled",
        "baseline: {quota[baseline][used]:.0%}, {quota[baseline][throttled]:.0%}",
    ),
    (
        "`cold_worker`: CPU",
        "`converse` {cold_worker[converse]:.2f} s, `bedrock` {cold_worker[bedrock]:.2f} s",
        "baseline: {cold_worker[instructor]:.2f} s",
    ),
    (
        "`cold_save`: CPU",
        "{cold_save[first_save]:.2f} s",
        "its libraries and AWS calls alone: {cold_save[bare_calls]:.2f} s",
    ),
    ("`warm_save`: CPU", "{warm_save[ours]:.4f} s", "those calls alone: {warm_save[bare]:.4f} s"),
)


class Target(NamedTuple):
    name: str
    value: float
    target: float
    form: str = "{:.2f}×"
    at_least: bool = False

    def cells(self) -> list[str]:
        is_met = self.value >= self.target if self.at_least else self.value <= self.target
        target = f"{'≥' if self.at_least else '≤'} {self.form.format(self.target)}"
        return [self.name, target, self.form.format(self.value), "yes" if is_met else "MISSED"]


def _targets(results: Results) -> Iterator[Target]:
    count, share = "{:,.0f}", "{:.1%}"
    catalog, ads, html = results["catalog"], results["ads"], results["html"]
    for kind, (name, dollars) in _KINDS.items():
        yield Target(f"AWS for a million {name}", _aws(results["costs"][kind]), dollars, "${:.2f}")
    idle = sum(results["idle"]["default"]["dollars"].values())
    yield Target("An idle stack, for a month", idle, 4, "${:.2f}")
    for function in ("TranslateFunction", "ExtractFunction"):
        memory = results["warm"][function]
        yield Target(f"{function}: memory held", memory["held"] / memory["size"], 0.8, share)
    for run, (name, most) in _CATALOGS.items():
        for way, ratio in {
            "with repairs": results[run]["with_repairs"]["ratio"],
            "answered in full": results[run]["in_full"],
        }.items():
            yield Target(f"Catalog, {name}, {way}: against the floor", ratio, most, "{:.3f}×")
    yield Target("Catalog: calls", catalog["calls"], 60, count)
    yield Target("Catalog: tokens in the largest answer", catalog["largest_answer"], 2500, count)
    yield Target(
        "Catalog, 1% edited: share of the first cost", catalog["edited"]["share"], 0.02, share
    )
    yield Target("200 ads: faster than the baseline", ads["faster"], 5, "{:.1f}×", True)
    yield Target("200 ads: fewer GB-seconds", ads["fewer_gb_seconds"], 5, "{:.1f}×", True)
    yield Target("HTML: input against the baseline on raw pages", html["of_raw"], 1 / 3, share)
    yield Target("HTML: input against the baseline on our text", html["of_our_text"], 1.1)
    quota, worker, warm = results["quota"]["ours"], results["cold_worker"], results["warm_save"]
    yield Target("Overload: quota used", quota["used"], 0.9, share, True)
    yield Target("Overload: calls throttled", quota["throttled"], 0.15, share)
    yield Target("Overload: records failed", quota["failed"] + quota["unfinished"], 0, count)
    yield Target(
        "Cold save: init against bare imports and clients",
        results["cold_save"]["imports_ratio"],
        1.3,
    )
    yield Target(
        "Cold save: first reply against bare calls", results["cold_save"]["first_save_ratio"], 1.3
    )
    yield Target("Cold worker, converse: against instructor", worker["converse_of_instructor"], 0.5)
    for bare, name in {"clients": "bare imports and clients", "imports": "imports alone"}.items():
        yield Target(
            f"Cold worker, bedrock: against {name}", worker[f"bedrock_of_bare_{bare}"], 1.15
        )
    yield Target("Warm save: AWS calls", warm["calls"], 3, count)
    yield Target("Warm save: CPU against those calls alone", warm["ratio"], 2)
    records, text = results["scaling"]["records"], results["scaling"]["text"]
    yield Target("10× the records: CPU for each", records["cpu_ratio"], 1.3)
    yield Target("10× the records: peak memory", records["memory_ratio"], 1.3)
    yield Target("10× the text: CPU for each byte", text["cpu_ratio"], 1.3)
    yield Target("10× the text: peak memory for each byte", text["memory_ratio"], 1.3)
    local = results["local"]
    yield Target("10,000 labels, mock: CPU seconds", local["labels, mock"]["run"], 22.9, "{:.1f}")
    if peer := local.get("catalog, Lingo.dev"):
        for run, target in {"first": 1, "again": 0.3}.items():
            ratio = local["catalog, mock"][run] / peer[run]
            yield Target(f"Catalog, mock, {run}: CPU against Lingo.dev", ratio, target)


def _markdown(heading: Sequence[str], rows: Rows) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def targets(results: Results) -> str:
    return _markdown(["Work", "Target", "Measured", "Met"], [t.cells() for t in _targets(results)])


def with_tables(page: str, results: Results) -> str:
    """The page with each table under the comment that names it, such as `<!-- costs -->`."""
    marked = re.compile(r"(<!-- (\w+) -->\n)(?:\|.*\n)*")
    return marked.sub(lambda found: f"{found[1]}{_TABLES[found[2]](results)}\n", page)


def _costs(results: Results) -> str:
    rows = []
    for kind, measured in results["costs"].items():
        dollars, name = measured["dollars"], _KINDS[kind][0]
        parts = [dollars["Lambda"], dollars["DynamoDB"], dollars["A month's storage"]]
        aws = _aws(measured)
        amounts = (dollars["Model"], *parts, aws - sum(parts), aws)
        rows.append([name, *(f"${n:,.1f}" for n in (*amounts, measured["floor"]))])
    heading = ["A million", "Model", "Lambda", "DynamoDB", "Storage", "Other AWS", "All AWS"]
    return _markdown([*heading, "AWS floor"], rows)


def _idle(results: Results) -> str:
    rows = []
    for name, measured in results["idle"].items():
        dollars, total = measured["dollars"], sum(measured["dollars"].values())
        parts = [dollars["CloudWatch"], dollars["SQS"]]
        rows.append([name, *(f"${n:.2f}" for n in (*parts, total - sum(parts), total))])
    heading = [
        "A month",
        "Alarms, metrics and dashboard",
        "Asking empty queues",
        "The sweep",
        "All",
    ]
    return _markdown(heading, rows)


def _aws(measured: Results) -> float:
    return float(sum(measured["dollars"].values()) - measured["dollars"]["Model"])


def _beside(results: Results) -> str:
    heading, *rows = ([cell.format(**results) for cell in row] for row in _BESIDE)
    return _markdown(heading, rows)


_TABLES = {"costs": _costs, "idle": _idle, "beside": _beside}
