"""Which faults a seed has, and how often. Each seed switches on only some, so that the rare
consequence of one fault is not always hidden by another."""

from dataclasses import dataclass, field

HOUR = 3600


@dataclass
class Weather:
    """Chances for each side effect, event or answer. The defaults are a calm day."""

    crash: float = 0
    """Before a side effect, and again after it."""
    error: float = 0
    """The call fails, having done nothing, a part of its work, or all of it."""
    slow: float = 0
    freeze: float = 0
    """A worker stops until its lease has run out, and then goes on."""
    meddle: float = 0
    """Somebody acts on a record between two side effects of the work on it."""
    duplicate: float = 0
    late: float = 0
    drop: float = 0
    drop_outbound: float = 0
    throttle: float = 0
    model_error: float = 0
    bad_answer: float = 0
    doubt: float = 0
    loop: float = 0
    """A text makes the model repeat itself until it is cut off, now and ever after."""
    outages: dict[str, tuple[float, float]] = field(default_factory=dict)
    """From when to when a port, the stream, or the model's quota, access or service is down.

    The model also has lesser troubles: `scarce` admits one call a minute, `slow` writes 60 tokens
    a second, and `crawling` two.
    """

    def is_down(self, what, now):
        return what in self.outages and self.outages[what][0] <= now < self.outages[what][1]


CHANCES = {
    "crash": (0.002, 0.02),
    "error": (0.02, 0.15),
    "slow": (0.02, 0.2),
    "freeze": (0.005, 0.04),
    "meddle": (0.03, 0.15),
    "duplicate": (0.1, 0.5),
    "late": (0.1, 0.5),
    "drop": (0.05, 0.4),
    "throttle": (0.1, 0.6),
    "model_error": (0.1, 0.6),
    "bad_answer": (0.1, 0.6),
    "doubt": (0.1, 0.5),
    "loop": (0.02, 0.2),
}
# The share of seeds that have each outage, and its possible lengths.
_OUTAGES = {
    "quota": (0.08, (600, 2 * HOUR, 5 * HOUR)),
    "scarce": (0.15, (HOUR, 5 * HOUR)),
    "slow": (0.2, (HOUR, 5 * HOUR)),
    "crawling": (0.06, (600, 2 * HOUR)),
    "access": (0.03, (600, 2 * HOUR)),
    "service": (0.06, (300, HOUR)),
    "stream": (0.2, (30, 600, HOUR, 22 * HOUR)),
    "bus": (0.06, (30, HOUR)),
    "records": (0.04, (5, 120)),
    "memory": (0.04, (5, 600)),
    "failures": (0.04, (5, HOUR)),
    "ledger": (0.04, (5, 600)),
}


def forecast(random, now):
    chances = {name: random.choice(pair) for name, pair in CHANCES.items() if random.random() < 0.5}
    weather = Weather(**chances, drop_outbound=0.2 * (random.random() < 0.05))
    for what, (share, lengths) in _OUTAGES.items():
        if random.random() < share:
            start = now + random.choice((0, 3, 60)) * random.random()
            weather.outages[what] = start, start + random.choice(lengths)
    return weather
