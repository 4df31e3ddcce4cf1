import json
from pathlib import Path

ROOT = Path(__file__).parents[2]
EVENTS = ROOT / "events"
PATHS = {
    f"{path.relative_to(EVENTS).parts[0]}/{path.stem}": path for path in EVENTS.rglob("*.json")
}
NAMES = sorted(PATHS)


def sample(name):
    return json.loads(PATHS[name].read_text("utf-8"))


def function_for(name):
    """A sample's folder is named for its function's code."""
    folder, _, stem = name.partition("/")
    return f"{folder.title().replace('_', '')}{'Bulk' if stem == 'bulk' else ''}Function"
