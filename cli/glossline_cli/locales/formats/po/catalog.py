"""gettext catalogs. Only the lines of the entries that are filled ever change."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.catalog import (
    Catalog,
    Document,
    Edit,
    Target,
    TextSlot,
    context,
    digest,
    malformed,
    newline_of,
    splice,
)
from glossline_cli.locales.formats.layouts import (
    GETTEXT,
    Located,
    Naming,
    is_language,
    tag_of,
    template_layout,
)
from glossline_cli.locales.formats.plurals import (
    Plural,
    PluralForm,
    gettext_forms,
    plural_forms_header,
)
from glossline_cli.locales.formats.po.syntax import (
    WIDTH,
    PoEntry,
    PoFile,
    parse_po,
    write_statement,
)

PRINTF_FLAGS = {"c-format", "python-format", "php-format", "javascript-format", "objc-format"}
DIRECTIVE = re.compile(
    r"%(?:%|(?:\(([^()]*)\)|([0-9]+)\$)?[-+ #0'.*0-9]*((?:ll?|hh?|[Lzjt])?[a-zA-Z@]|<\w+>))?"
)
# GNOME and KDE ask translators for their own names with these.
CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}
OBSOLETE = "it has an obsolete translation; run msgmerge to bring that back, or delete it"


def locate(path: Path, likely: str) -> Located | None:
    if path.suffix.lower() == ".pot":
        return replace(template_layout(path), untagged=path), ""
    return Naming(GETTEXT).locate(path, likely)


def read_po(path: Path, data: bytes) -> Document:
    source = parse_po(path, data)
    is_template = path.suffix.lower() == ".pot"
    declared = None if is_template else tag_of(source.setting("Language"))
    own = tag_of((locate(path, declared or "en") or (None, ""))[1]) or declared

    def catalog(target: Target) -> PoCatalog:
        return PoCatalog(source, target, source_has_texts=is_language(own, target.source_language))

    return Document(catalog, languages=(own,) if own else (), has_fuzzy_flag=True)


@dataclass(frozen=True, slots=True)
class _Place:
    entry: PoEntry
    keyword: str
    is_new: bool  # the entry is the source's, and the target lacks it


class PoCatalog(Catalog):
    def __init__(self, source: PoFile, file: Target, *, source_has_texts: bool) -> None:
        """`source_has_texts`: the source's msgstr is the text, where its msgid is only a key."""
        target, language = parse_po(file.path, file.data), file.language
        self.source, self.target, self.language = source, target, language
        self.encoding, self.fuzzy = target.encoding, file.fuzzy
        self.source_has_texts = source_has_texts
        declared = target.setting("Plural-Forms")
        self.declares_plurals = bool(declared) and "INTEGER" not in declared
        self.plural_forms = declared if self.declares_plurals else plural_forms_header(language)
        self.slots = []
        self.places: dict[str, _Place] = {}
        originals = {e.identity: e for e in source.entries if not e.obsolete}
        for entry in target.entries:
            if not entry.obsolete:
                self._add(originals.pop(entry.identity, entry), entry)
        obsolete = {entry.identity: entry for entry in target.entries if entry.obsolete}
        for identity, original in originals.items():
            self._add(original, obsolete.get(identity))

    def _forms(self) -> tuple[PluralForm, ...]:
        try:
            return gettext_forms(self.plural_forms, self.language)
        except ValueError as error:
            line = self.target.header.line if self.target.header else 1
            fix = f'write "{plural_forms_header(self.language)}"'
            raise malformed(self.target.path, line, f"Plural-Forms is not valid; {fix}") from error

    def _add(self, original: PoEntry, there: PoEntry | None) -> None:
        entry = there or original
        msgctxt, msgid = entry.identity
        texts = original is not there and self.source_has_texts and "fuzzy" not in original.flags
        written = [original.strings[keyword] for keyword in original.keywords] if texts else [""]
        singular = written[0] or msgid
        if not singular.strip() or msgid in CREDITS:
            return
        plurals: dict[str, Plural | None] = {"msgstr": None}
        if "msgid_plural" in entry.strings:
            general = written[-1] or entry.strings["msgid_plural"]
            plurals = {
                f"msgstr[{index}]": Plural(form, singular if _is_one(form) else general, general)
                for index, form in enumerate(self._forms())
            }
        group = f"{' '.join(msgid.split())[:40]} #{digest(msgctxt, msgid)}"
        notes = [msgctxt and f"Context: {msgctxt}", *original.notes("#."), *original.notes("# ")]
        for keyword, plural in plurals.items():
            key = group + keyword.removeprefix("msgstr")
            self.places[key] = _Place(entry, keyword, is_new=there is None)
            live = there if there and not there.obsolete else None
            self.slots.append(
                TextSlot(
                    key=key,
                    group=group,
                    source=plural.source if plural else singular,
                    context=context(*notes, plural),
                    value=live.translation(keyword) if live else None,
                    line=there.line if there else 1,
                    plural=plural,
                    fuzzy=bool(live and "fuzzy" in live.flags),
                    key_holds_source=singular == msgid,
                    obstacle=OBSOLETE if entry.obsolete else None,
                )
            )

    def fault(self, slot: TextSlot, text: str) -> str | None:
        try:
            text.encode(self.encoding)
        except UnicodeError:
            return f"the file's charset, {self.encoding}, cannot hold it; convert the file to UTF-8"
        entry = self.places[slot.key].entry
        if PRINTF_FLAGS.isdisjoint(entry.flags):
            return None
        sources = [slot.source, entry.strings.get("msgid_plural", slot.source)]
        if _arguments(text) in map(_arguments, sources):
            return None
        return "its % directives differ from the source's, which msgfmt refuses"

    def filled(self, texts: Mapping[str, str]) -> str:
        groups: dict[str, list[TextSlot]] = {}
        for slot in self.slots:
            if slot.key in texts:
                groups.setdefault(slot.group, []).append(slot)
        text = self.target.text
        model = text if self.target.entries else self.source.text
        # In a file written with --no-wrap, long lines go on past a space.
        wrap = not re.search(rf'^(?:msg|").{{{WIDTH + 10}}}.* .', model, re.MULTILINE)
        has_plurals = any(slots[0].plural for slots in groups.values())
        edits = list(self._header(has_plurals=has_plurals, wrap=wrap))
        live = [entry for entry in (self.target.header, *self.target.entries) if entry]
        end = max((entry.end for entry in live if not entry.obsolete), default=len(text))
        for slots in groups.values():
            entry, is_new = self.places[slots[0].key].entry, self.places[slots[0].key].is_new
            strings = {
                self.places[slot.key].keyword: _with_edges(texts[slot.key], entry.strings["msgid"])
                for slot in slots
            }
            if is_new:
                edits.append(
                    (end, end, "\n" + _new_entry(entry, strings, wrap=wrap, fuzzy=self.fuzzy))
                )
            else:
                edits += _refill(entry, strings, wrap=wrap, fuzzy=self.fuzzy)
        newline = newline_of(model)
        edits = [*_last_line_break(text, edits), *edits]
        return splice(text, [(a, b, new.replace("\n", newline)) for a, b, new in edits])

    def _header(self, *, has_plurals: bool, wrap: bool) -> Iterator[Edit]:
        """A header for a file without one, or the settings that the new entries depend on."""
        header, settings = self.target.header, {}
        if not header:
            settings = {
                "Project-Id-Version": self.source.setting("Project-Id-Version"),
                "PO-Revision-Date": "",
                "Last-Translator": "",
                "Language-Team": "",
                "Language": self.language.replace("-", "_"),
                "MIME-Version": "1.0",
            }
        if not re.search("charset=(?!CHARSET)", self.target.setting("Content-Type")):
            settings["Content-Type"] = "text/plain; charset=UTF-8"
            settings["Content-Transfer-Encoding"] = "8bit"
        if not header or (has_plurals and not self.declares_plurals):
            settings["Plural-Forms"] = self.plural_forms
        if not settings:
            return
        old = header.strings.get("msgstr", "").splitlines() if header else []
        lines = [line for line in old if line.partition(":")[0] not in settings]
        lines += [f"{name}: {value}" for name, value in settings.items()]
        statement = write_statement("msgstr", "\n".join(lines) + "\n", wrap=wrap)
        if header:
            yield *header.spans[header.keywords[0]], statement
        else:
            start = len(self.target.text) - len(self.target.text.lstrip(BOM))
            blank_line = "\n" if self.target.text.strip() else ""
            yield start, start, 'msgid ""\n' + statement + blank_line


def _last_line_break(text: str, edits: list[Edit]) -> Iterator[Edit]:
    """Appending to a file whose last line has no line break must add one first."""
    size = len(text)
    appends = any(start == size for start, _, _ in edits)
    rewrites_last_line = any(start < end == size for start, end, _ in edits)
    if text and not text.endswith("\n") and appends and not rewrites_last_line:
        yield size, size, "\n"


def _is_one(form: PluralForm) -> bool:
    return form.category != "other" and 1 in form.numbers


def _arguments(text: str) -> set[tuple[str, str | None]]:
    """Each printf argument's name or position, with its type. A stray % has no type."""
    directives = [match for match in DIRECTIVE.finditer(text) if match[0] != "%%"]
    return {(m[1] or m[2] or str(n), m[3]) for n, m in enumerate(directives, 1)}


def _with_edges(text: str, msgid: str) -> str:
    """msgfmt wants a translation to begin and end with a line break just as its msgid does."""
    if text.startswith("\n") != msgid.startswith("\n"):
        text = "\n" + text if msgid.startswith("\n") else text.lstrip("\n")
    if text.endswith("\n") != msgid.endswith("\n"):
        text = text + "\n" if msgid.endswith("\n") else text.rstrip("\n")
    return text


def _flag_line(flags: list[str], fuzzy: bool) -> str:
    kept = ["fuzzy"] * fuzzy + [flag for flag in flags if flag != "fuzzy"]
    return f"#, {', '.join(kept)}\n" if kept else ""


def _new_entry(original: PoEntry, strings: Mapping[str, str], *, wrap: bool, fuzzy: bool) -> str:
    comments = [f"{text}\n" for _, text in original.comments if text.startswith(("#.", "#:"))]
    ids = {k: text for k, text in original.strings.items() if k not in original.keywords}
    statements = [write_statement(k, text, wrap=wrap) for k, text in {**ids, **strings}.items()]
    return "".join([*comments, _flag_line(original.flags, fuzzy), *statements])


def _refill(
    entry: PoEntry, strings: Mapping[str, str], *, wrap: bool, fuzzy: bool
) -> Iterator[Edit]:
    for keyword, text in strings.items():
        span = entry.spans.get(keyword, (entry.end, entry.end))
        yield *span, write_statement(keyword, text, wrap=wrap)
    for keyword in entry.keywords:
        if keyword not in strings and not entry.strings[keyword]:
            yield *entry.spans[keyword], ""  # a template's second form, in a language with one
    if fuzzy or "fuzzy" in entry.flags:
        flags = _flag_line(entry.flags, fuzzy)
        for span, comment in entry.comments:
            if comment.startswith("#,"):
                yield *span, flags
                flags = ""
            elif comment.startswith("#|"):
                yield *span, ""
        if flags:
            start = min(start for start, _ in entry.spans.values())
            yield start, start, flags
