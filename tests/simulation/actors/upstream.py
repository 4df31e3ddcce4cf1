"""A service that owns records: it saves them, applies our patches, and saves again."""

import json
from datetime import UTC, datetime
from functools import partial

from glossline.contracts.events import RecordDeleted
from glossline.contracts.validation import read_save
from glossline.errors import NotFound, Unavailable
from glossline.pipeline.backfills import BackfillFeed
from glossline.pipeline.saves import imports
from glossline.pipeline.saves.save import save as save_now
from glossline.records.record import Key
from tests.simulation.actors.model import NOT_A_JOB, PLACEHOLDER, POISON, word
from tests.simulation.judges.items import LISTS
from tests.simulation.judges.truth import WHOLE


class Service:
    """What any service does: it saves its records, hears our events, and saves again."""

    def __init__(self, cloud, checker, clients, keys):
        self.cloud, self.checker, self._clients, self.keys = cloud, checker, clients, keys
        self.random = random = cloud.random
        self._versioned = {key: random.choice((0, 0.5, 0.5, 1, 1)) for key in keys}
        """The chance that a save has a source version."""
        self._poison = random.choice((0, 0, 0, 0, 0.15))
        self._eagerness = random.choice((0, 0.3, 0.9))
        """The chance that upstream saves its entity again on applying a patch."""
        self._echoes_left = 6
        self._lagging = False

        self.last_sent = {}
        """By record and part."""
        self.own_changes = {}
        """For each cell or list that upstream has changed itself, the saves made before."""
        self.rejections = set()
        self.missed_events = False
        self.typed = set()
        self._numbers = checker.numbers
        checker.subscribers.append(self._hear)

    def _hear(self, envelope):
        kind, detail = envelope["detail-type"], envelope["detail"]
        if kind == "RecordRejected":
            self.rejections.add(detail["correlation_id"])
        if envelope["source"] != "glossline" or "version" not in detail:
            return
        key = Key(detail["type"], detail["id"])
        if key not in self.keys:
            return
        values = [(e["field"], e["language"], e["value"]) for e in detail.get("patch", ())]
        self.cloud.note(f"{kind} v{detail['version']} {values}", key)
        if self.cloud.happens("drop_outbound"):
            self.missed_events = True
            return
        for handle in (self._apply, self._patch_mirror):
            for seconds in self.cloud.transit():
                self.cloud.clock.after(seconds + 15 * self._lagging, handle, key, envelope)

    def _apply(self, key, envelope):
        self.cloud.note(f"upstream applies v{envelope['detail']['version']}", key)
        self._patch(key, envelope)
        is_patch = "patch" in envelope["detail"]
        if is_patch and self._echoes_left and self.random.random() < self._eagerness:
            self._echoes_left -= 1
            self._clients.start(self.echo, key)

    def _sentence(self):
        extra = POISON if self.random.random() < self._poison else "plain"
        extra = NOT_A_JOB if self.random.random() < 0.1 else extra
        return f"The {extra} {word(next(self._numbers))} for {PLACEHOLDER}."

    def _noted(self, save, content):
        self.checker.saves[save.id] = save
        if not save.malformed:
            for part in save.parts or (WHOLE, *LISTS):
                self.last_sent[save.key, part] = save
        manner = ["partial"] * bool(save.parts) + ["forced"] * save.force
        self.cloud.note(f"{save.id} says {content} {save.languages or ''} {manner or ''}", save.key)
        return save

    def _send(self, key, delay=0, **more):
        if more and not self._exists(key):
            self._change(key)
        save = self._snapshot(key, **more)
        self.cloud.clock.sleep(delay)
        times = 2 if save.force and self.random.random() < 0.5 else 1
        for _ in range(times):
            by_request = self.random.random() < 0.5 and not save.malformed
            if times == 1 and not by_request:
                save.emitted_at = self.cloud.clock.moment
            self._clients.start(self._put if by_request else self._emit, save)

    def _emit(self, save):
        kind = "RecordDeleted" if save.texts is None else "RecordSubmitted"
        envelope = {"id": save.id, "source": "upstream", "detail-type": kind}
        time = datetime.fromtimestamp(int(self.cloud.clock.moment), UTC).isoformat()
        self.cloud.bus.put({**envelope, "time": time, "detail": self._body(save)})
        save.accepted = True

    def _put(self, save):
        def put(services, _):
            body = self._body(save)
            said = RecordDeleted(**body) if save.texts is None else read_save(body, services.config)
            return save_now(services, said, save.id)

        if isinstance(self._clients.insist("save", put), NotFound):
            # A partial save has overtaken the save that creates its record.
            self._send(save.key)
        save.accepted = True

    def _body(self, save):
        version = save.source_version
        body = {**save.key._asdict(), "source_version": version, "correlation_id": save.id}
        if save.texts is None:
            return body
        force = "yes" if save.malformed else save.force
        return {**body, **self._content(save), "force_update": force}

    def edit(self, key):
        self._change(key)
        self._send(key)

    def republish(self, key):
        """Take an entity down, and later put it up again with our values in it."""
        self.delete(key)
        self.cloud.clock.sleep(self.random.choice((0.1, 10, 600)))
        self.revert(key)

    def echo(self, key):
        self._send(key, delay=self.random.choice((0, 0, 10)))

    def lag(self, key):
        """Patches are slow to arrive for a while, so that an echo is of a value since replaced."""
        self._lagging = True
        for _ in range(2):
            self.edit(key)
            self.cloud.clock.sleep(6)
        self._lagging = False

    def force(self, key):
        self._send(key, force=True)

    def delete(self, key):
        self._forget(key)
        self._send(key)

    def blunder(self, key):
        self._send(key, malformed=True)

    def burst(self, key):
        for _ in range(8):
            self.random.choice((self.edit, self.go_back, self.echo))(key)
            self.cloud.clock.sleep(self.random.choice((0.01, 1)) * self.random.random())

    def bulk(self, _):
        saves = []
        for key in self.keys:
            self._change(key)
            saves.append(self._snapshot(key))
        lines = [json.dumps(self._body(save)) for save in saves]
        for save in saves:
            save.file = f"{saves[0].id}.jsonl"
        if self.random.random() < 0.5:
            self.cloud.drop_file(saves[0].file, lines)
        else:
            self._clients.insist("operate", partial(_import, dict(enumerate(lines)), saves[0].id))
        for save in saves:
            save.accepted = True


def _import(lines, import_id, services, _):
    now = services.runtime.now()
    backfill = BackfillFeed(import_id, "import", f"{import_id}.jsonl", now)
    for outcome in imports.import_lines(services, lines, import_id, now, backfill).values():
        if isinstance(outcome, Unavailable):
            raise outcome
