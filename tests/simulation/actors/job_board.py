"""A service whose records have only top-level fields."""

import unicodedata

from tests.simulation.actors.clients import some_cell
from tests.simulation.actors.model import word
from tests.simulation.actors.upstream import Service
from tests.simulation.deployments import TRANSLATED
from tests.simulation.judges.truth import PARAGRAPH, Save
from tests.support.stand_ins.subscriber import Subscriber

_PARAGRAPHS = 5
_RESPELLINGS = (
    lambda text: text.replace("ü", "&uuml;"),
    lambda text: text.replace("{", "&#123;"),
    lambda text: unicodedata.normalize("NFD", text).replace("\n", "\r\n") + "  ",
    lambda text: f"<p>{text}</p>",
)


class JobBoard(Service):
    def __init__(self, cloud, checker, clients, keys):
        super().__init__(cloud, checker, clients, keys)
        self._respelling = self.random.choice((0, 0.5))
        self.table, self.mirror = Subscriber(), Subscriber()
        self._texts = dict.fromkeys(keys)
        self._earlier = {key: [] for key in keys}
        self._revisions = {key: [] for key in keys}
        self._shared = [self._sentence() for _ in range(2)]

    def _patch(self, key, envelope):
        self.table.handle(envelope["detail-type"], envelope["detail"])

    def _patch_mirror(self, key, envelope):
        self.mirror.handle(envelope["detail-type"], envelope["detail"])

    def _exists(self, key):
        return self._texts[key] is not None

    def _text(self, key, field, old):
        dice = self.random.random()
        if dice < 0.05:
            return ""
        if key.type == "label" and dice < 0.3:
            return self.random.choice(self._shared)
        if field == "body" or (field == "text" and dice > 0.85):
            parts = old.split(PARAGRAPH) if PARAGRAPH in (old or "") else None
            parts = parts or [self._sentence() for _ in range(_PARAGRAPHS)]
            parts[self.random.randrange(_PARAGRAPHS)] = self._sentence()
            return PARAGRAPH.join(parts)
        return self._sentence()

    def _change(self, key):
        texts = dict(self._texts[key] or {})
        fields = ("text",) if key.type == "label" else ("title", "title", "description", "body")
        field = self.random.choice(fields) if texts else fields[0]
        if field in texts and self.random.random() < 0.1:
            del texts[field]
        else:
            texts[field] = self._text(key, field, texts.get(field))
        self._adopt(key, texts)

    def _adopt(self, key, texts):
        if self._texts[key]:
            self._earlier[key].append(self._texts[key])
            self._revisions[key].append((self._texts[key], self.table.cells(key)))
        self._texts[key] = texts
        for cell in self.table.cells(key):
            if texts is None or (cell[1] and cell[0] not in texts):
                self._set(key, cell, None)

    def _forget(self, key):
        self._adopt(key, None)
        self._earlier[key].clear()

    def _set(self, key, cell, value):
        self.table.set_locally(*key, *cell, value)
        if value is None:
            self.own_changes[key, cell] = set(self.checker.saves)

    def _snapshot(self, key, **more):
        number, texts = next(self._numbers), self._texts[key]
        held = self.table.cells(key) if texts is not None else {}
        values = {c: value for c, (value, _) in held.items() if not c[1] or c[0] in texts}
        echoes = frozenset(cell for cell, value in values.items() if value not in self.typed)
        version = number if self.random.random() < self._versioned[key] else None
        save = Save(f"s{number}", key, version, texts, values, echoes, **more)
        return self._noted(save, f"{texts} {values or ''}")

    def _content(self, save):
        translated = TRANSLATED[save.key.type]
        fields = {name: {"en": t} if name in translated else t for name, t in save.texts.items()}
        if self.random.random() < 0.5:
            fields = dict.fromkeys(translated) | fields
        for cell, value in save.values.items():
            if cell in save.echoes and self.random.random() < self._respelling:
                self.cloud.tally["respelt"] += 1
                value = self.random.choice(_RESPELLINGS)(value)
            field, language = cell
            (fields[field] if language else fields)[language or field] = value
        return {"fields": fields}

    def go_back(self, key):
        if self._earlier[key]:
            self._adopt(key, self._earlier[key][-1])
        self._send(key)

    def revert(self, key):
        """Go back to any earlier revision, with the values that it had, even across a delete."""
        if self._revisions[key]:
            texts, cells = self.random.choice(self._revisions[key])
            self._adopt(key, texts)
            for cell in self.table.cells(key) | cells:
                value, _ = cells.get(cell, (None, False))
                self.table.restore(key, cell, value, value is not None and value in self.typed)
                self.own_changes[key, cell] = set(self.checker.saves)
        self._send(key)

    def copy_corrected(self, key):
        """Take the text of a label that an editor has corrected, and then delete that label."""
        for other in self.keys:
            truth = self.checker.truth(other)
            corrected = any(facts.editor for facts in truth.cells.values())
            if other != key and other.type == key.type == "label" and corrected:
                self._adopt(key, truth.texts)
                self._send(key)
                self.cloud.clock.sleep(10)
                return self.delete(other)
        return self._send(key)

    def lose_source(self, key):
        """A source is null for a while, as in a migration that goes wrong."""
        texts, field = self._texts[key] or {}, TRANSLATED[key.type][0]
        if field in texts:
            self._adopt(key, {name: text for name, text in texts.items() if name != field})
            self._send(key)
            self.cloud.clock.sleep(self.random.choice((0.1, 10)))
            self._adopt(key, texts)
        self._send(key)

    def type_in(self, key):
        if self._texts[key] is None:
            self._change(key)
        if cell := some_cell(self.random, key, self._texts[key]):
            blank = cell in self.table.cells(key) and self.random.random() < 0.5
            value = None if blank else f"Getippt {word(next(self._numbers))}"
            self.typed.add(value)
            self._set(key, cell, value)
        self._send(key)
