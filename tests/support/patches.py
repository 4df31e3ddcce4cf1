"""Events for `apply_patch`: made by hand, or by a local stack."""

import json
from functools import partial, reduce

from glossline import Client, apply_patch
from glossline.records.announcing import announcements
from glossline.records.record import Key
from tests.support import nested


def event(version, *entries, kind="TranslationCompleted", **more):
    detail = {"type": "job", "id": "1", "version": version, "patch": list(entries), **more}
    return {"detail-type": kind, "detail": detail}


def entry(value, field="title", language="de", **more):
    owner = {} if value is None else {"owner": "model"}
    return {"field": field, "language": language, "value": value, **owner, **more}


def erased(version):
    return {"detail-type": "RecordErased", "detail": {"version": version, "status": "deleted"}}


def finished(version, **cells):
    detail = {"version": version, "status": "done", "cells": cells}
    return {"detail-type": "RecordStatusChanged", "detail": detail}


def applied(events, record=None, **options):
    return reduce(partial(apply_patch, **options), events, record)


def jumbled(events, chance):
    repeated = [each for each in events for _ in range(chance.randint(1, 3))]
    chance.shuffle(repeated)
    return repeated


class Dish:
    """One nested record on a local stack, with the events that its changes cause."""

    def __init__(self, stack):
        self.stack, self.client, self.events = stack, Client(send=stack.send), []
        self._announced = stack.services.records.get(Key("label", "1"))

    def save(self, fields):
        self.client.save(nested.dish(**fields))
        self.settle()

    def settle(self):
        for step in (lambda: None, self.stack.drain):
            step()
            old, new = self._announced, self.stack.services.records.get(self._announced.key)
            self._announced = new
            for each in announcements(old, new):
                detail = json.loads(json.dumps(each.detail()))
                self.events.append({"detail-type": type(each).__name__, "detail": detail})

    def new_events(self):
        events, self.events = self.events, []
        return events

    def correct(self, name, value):
        self.client.correct("label", 1, name, value, language="de")
        self.settle()

    def read(self, **options):
        return self.client.get("label", 1, **options)

    def start_from(self, record):
        """Take the events of this stored record as sent."""
        self._announced = record
