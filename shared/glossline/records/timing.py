"""How long things wait, in seconds."""

from dataclasses import dataclass

from glossline.records.record import Lane

MAX_ATTEMPTS = 6
_LONGEST_DELAY = 900


@dataclass(frozen=True, slots=True)
class Timing:
    scale: float = 1.0
    """Shortens every wait, where a person is watching."""

    @property
    def index_lag(self) -> float:
        """An index of DynamoDB is usually well under a second behind its table."""
        return self.scale * 3

    def grace(self, lane: Lane) -> float:
        """How long a request may go unanswered before the sweep takes it for lost."""
        return self.scale * (300 if lane is Lane.LIVE else 1800)

    def after_attempt(self, attempts: int, jitter: float) -> float:
        """10 seconds, tripled each time, so that all the attempts outlast a 15-minute outage."""
        return self._spread(10 * 3 ** (attempts - 1), jitter)

    def after_wait(self, deliveries: int, jitter: float, asked: float | None = None) -> float:
        """2 seconds, doubled with each delivery up to 300, or longer if the provider `asked`."""
        backoff = self._spread(min(2 ** min(deliveries, 10), 300), jitter)
        return max(backoff, min(asked or 0, self.scale * _LONGEST_DELAY))

    def after_alert(self, jitter: float) -> float:
        return self._spread(300, jitter)

    def _spread(self, delay: float, jitter: float) -> float:
        """From 75% to 125% of the delay, as `jitter` goes from 0 to 1."""
        return self.scale * min(delay * (0.75 + jitter / 2), _LONGEST_DELAY)
