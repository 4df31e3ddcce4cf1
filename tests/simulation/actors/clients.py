"""People at their keyboards, who try again when a request fails."""

from itertools import count

from glossline.errors import Conflict, Invalid, NotFound, Unavailable
from tests.simulation.cloud import Broken
from tests.simulation.deployments import EXTRACTED, LANGUAGES, TRANSLATED
from tests.simulation.scheduler import Crash


class Clients:
    def __init__(self, cloud):
        self.cloud, self.random = cloud, cloud.random
        self.busy = 0

    def start(self, errand, *arguments):
        def run():
            errand(*arguments)
            self.busy -= 1

        self.busy += 1
        self.cloud.clock.spawn(run)

    def insist(self, function, use_case, intent=None):
        """Send a request until it gets an answer that is not a server's error."""
        for tries in count():
            result = self.cloud.call(function, use_case, intent)
            if isinstance(result, Conflict | Invalid | NotFound):
                self.cloud.note(f"refused: {result}")
            elif isinstance(result, Unavailable | Crash):
                if getattr(result, "code", "injected") not in ("injected", "busy", "bus"):
                    raise Broken("1 saving never waits", f"{function} failed: {result!r}")
                self.cloud.clock.sleep(min(2**tries, 600) * self.random.random())
                continue
            elif isinstance(result, Exception):
                raise Broken("no bugs", repr(result)) from result
            return result
        return None


def some_cell(random, key, texts, items=()):
    fields = [name for name in TRANSLATED[key.type] if name in texts] + list(items)
    cells = [(name, tag) for name in fields for tag in LANGUAGES[:2]]
    cells += [(name, None) for name in EXTRACTED if key.type == "job"]
    return random.choice(cells) if cells else None
