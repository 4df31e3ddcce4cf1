"""gettext catalogs. Only the lines of the entries that are filled ever change."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from babel.messages.plurals import get_plural

from glossline.errors import Finding
from glossline.text.locales import locale_of
from glossline.text.lookups import grouped
from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.catalog import (
    Catalog,
    CatalogMessage,
    ParsedFile,
    TargetFile,
    digest,
)
from glossline_cli.locales.formats.file_text import TextEdit, malformed, newline_of, splice
from glossline_cli.locales.formats.layouts import is_language, locate_gettext, tag_of
from glossline_cli.locales.formats.notes import context
from glossline_cli.locales.formats.plurals import Plural, PluralForm, gettext_forms
from glossline_cli.locales.formats.po.syntax import (
    WIDTH,
    PoEntry,
    PoFile,
    parse_po,
    write_statement,
)

PRINTF_FLAGS = {"c-format", "python-format", "php-format", "javascript-format", "objc-format"}
# A printf directive. Its groups are the name in `%(name)s`, the position in `%1$s`, and the type.
DIRECTIVE = re.compile(
    r"%(?:%|(?:\(([^()]*)\)|([0-9]+)\$)?[-+ #0'.*0-9]*((?:ll?|hh?|[Lzjt])?[a-zA-Z@]|<\w+>))?"
)
# A long line that goes on past a space, which only a file written with --no-wrap has.
_UNWRAPPED_LINE = re.compile(rf'^(?:msg|").{{{WIDTH + 10}}}.* .', re.MULTILINE)
# GNOME and KDE ask translators for their own names with these.
CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}
OBSOLETE = "it has an obsolete translation; run msgmerge to bring that back, or delete it"
OTHER_PLURAL = "its msgid_plural is not the source's; run msgmerge, or delete the entry"
OTHER_EDGES = Finding(
    "whitespace", "msgfmt refuses a text unless it begins and ends with \\n just as its msgid does."
)


def read_po(path: Path, data: bytes) -> ParsedFile:
    source = parse_po(path, data)
    is_template = path.suffix.lower() == ".pot"
    declared = None if is_template else tag_of(source.setting("Language"))
    located = locate_gettext(path, declared or "en")
    in_path = tag_of(located.name) if located else None
    own = in_path or declared

    def catalog(target: TargetFile) -> PoCatalog:
        return PoCatalog(source, target, source_has_texts=is_language(own, target.source_language))

    return ParsedFile(catalog, languages=(own,) if own else ())


class PoCatalog(Catalog):
    def __init__(self, source: PoFile, file: TargetFile, *, source_has_texts: bool) -> None:
        """`source_has_texts`: the texts to translate are the source's msgstrs, as in an en.po."""
        is_ended = not file.data or file.data.endswith(b"\n")  # New entries need a whole last line.
        self.ending = "" if is_ended else newline_of(file.data.decode("latin-1"))
        target, language = parse_po(file.path, file.data + self.ending.encode()), file.language
        self.source, self.target, self.language = source, target, language
        self.encoding, self.fuzzy = target.encoding, file.fuzzy
        self.source_has_texts = source_has_texts
        declared = target.setting("Plural-Forms")
        # A template has only a blank to fill in: `nplurals=INTEGER`.
        self.declares_plurals = bool(declared) and "INTEGER" not in declared
        self.usual_forms = str(get_plural(locale_of(language)))
        self.plural_forms = declared if self.declares_plurals else self.usual_forms
        self.messages = []
        self.entries: dict[str, PoEntry] = {}  # by group; the source's where the target has none
        originals = {entry.identity: entry for entry in source.entries if not entry.obsolete}
        for entry in target.entries:
            if not entry.obsolete:
                self._add(originals.pop(entry.identity, entry), entry)
        obsolete = {entry.identity: entry for entry in target.entries if entry.obsolete}
        for identity, original in originals.items():  # those left, which the target lacks
            self._add(original, obsolete.get(identity))

    def _forms(self) -> tuple[PluralForm, ...]:
        try:
            return gettext_forms(self.plural_forms, self.language)
        except ValueError as error:
            line = self.target.header.line if self.target.header else 1
            fix = f'write "{self.usual_forms}"'
            raise malformed(self.target.path, line, f"Plural-Forms is not valid; {fix}") from error

    def _add(self, original: PoEntry, existing: PoEntry | None) -> None:
        """Add an entry's messages: one, or one for each plural form."""
        entry = existing or original
        live = existing if existing and not existing.obsolete else None
        msgctxt, msgid = entry.identity
        singular, general = msgid, entry.strings.get("msgid_plural", "")
        if self.source_has_texts and original is not existing and "fuzzy" not in original.flags:
            # The source's own msgstr texts stand in for its msgids, where they are not blank.
            written = [original.strings[keyword] for keyword in original.keywords]
            singular, general = written[0] or singular, written[-1] or general
        if not singular.strip() or msgid in CREDITS:
            return
        plurals: dict[str, Plural | None] = {"msgstr": None}
        if "msgid_plural" in entry.strings:
            plurals = {
                f"msgstr[{index}]": Plural(form, singular if form.is_singular else general, general)
                for index, form in enumerate(self._forms())
            }
        group = f"{' '.join(msgid.split())[:40]} #{digest(msgctxt, msgid)}"
        self.entries[group] = entry
        notes = [f"Context: {msgctxt}"] if msgctxt else []
        notes += original.notes("#.") + original.notes("# ")
        obstacle = OBSOLETE if entry.obsolete else None
        if live and live.strings.get("msgid_plural") != original.strings.get("msgid_plural"):
            obstacle = OTHER_PLURAL
        for keyword, plural in plurals.items():
            value = live.strings.get(keyword) if live else None
            self.messages.append(
                CatalogMessage(
                    key=group + keyword.removeprefix("msgstr"),
                    group=group,
                    source=plural.source if plural else singular,
                    context=context(*notes, plural),
                    value=value or None,  # A single space is how gettext users say "nothing".
                    line=existing.line if existing else 1,
                    plural=plural,
                    fuzzy=bool(live and "fuzzy" in live.flags) or obstacle == OTHER_PLURAL,
                    key_holds_source=singular == msgid,
                    obstacle=obstacle,
                    flaw=OTHER_EDGES if value and value != _with_edges(value, msgid) else None,
                )
            )

    def fault(self, message: CatalogMessage, text: str) -> str | None:
        try:
            text.encode(self.encoding)
        except UnicodeError:
            return f"the file's charset, {self.encoding}, cannot hold it; convert the file to UTF-8"
        entry = self.entries[message.group]
        if PRINTF_FLAGS.isdisjoint(entry.flags):
            return None
        sources = [message.source, entry.strings.get("msgid_plural", message.source)]
        if _arguments(text) in map(_arguments, sources):
            return None
        return "its % directives differ from the source's, which msgfmt refuses"

    def filled(self, texts: Mapping[str, str]) -> str:
        groups = grouped((one.group, one) for one in self.messages if one.key in texts)
        text = self.target.text
        example = text if self.target.entries else self.source.text  # whose style is followed
        wrap = not _UNWRAPPED_LINE.search(example)
        has_plurals = any(messages[0].plural for messages in groups.values())
        edits = list(self._header(has_plurals=has_plurals, wrap=wrap))
        # New entries go before the obsolete ones.
        entries = [entry for entry in (self.target.header, *self.target.entries) if entry]
        insert_at = max((entry.end for entry in entries if not entry.obsolete), default=len(text))
        in_target = {entry.identity for entry in entries}
        for group, messages in groups.items():
            entry, strings = self.entries[group], {}
            for message in messages:
                keyword = "msgstr" + message.key.removeprefix(group)
                strings[keyword] = _with_edges(texts[message.key], entry.strings["msgid"])
            if entry.identity in in_target:
                edits += _refill(entry, strings, wrap=wrap, fuzzy=self.fuzzy)
            else:
                written = _new_entry(entry, strings, wrap=wrap, fuzzy=self.fuzzy)
                edits.append(TextEdit.insert(insert_at, "\n" + written))
        newline = newline_of(example)
        edits = [edit._replace(text=edit.text.replace("\n", newline)) for edit in edits]
        return splice(text, edits).removesuffix(self.ending)

    def _header(self, *, has_plurals: bool, wrap: bool) -> Iterator[TextEdit]:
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
        # A template has only a blank to fill in: `charset=CHARSET`.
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
            yield TextEdit(*header.spans[header.keywords[0]], statement)
        else:
            start = len(self.target.text) - len(self.target.text.lstrip(BOM))
            blank_line = "\n" if self.target.text.strip() else ""
            yield TextEdit.insert(start, 'msgid ""\n' + statement + blank_line)


def _arguments(text: str) -> set[tuple[str, str | None]]:
    """Each printf argument's name or position, with its type. A stray % has no type."""
    directives = [match.groups() for match in DIRECTIVE.finditer(text) if match[0] != "%%"]
    numbered = enumerate(directives, 1)
    return {(name or position or str(number), kind) for number, (name, position, kind) in numbered}


def _with_edges(text: str, msgid: str) -> str:
    """The text, with a first or last line break exactly where its msgid has one, for msgfmt."""
    if text.startswith("\n") != msgid.startswith("\n"):
        text = "\n" + text if msgid.startswith("\n") else text.lstrip("\n")
    if text.endswith("\n") != msgid.endswith("\n"):
        text = text + "\n" if msgid.endswith("\n") else text.rstrip("\n")
    return text


def _flag_line(flags: list[str], fuzzy: bool) -> str:
    """A line such as `#, fuzzy, c-format`, with `fuzzy` set or cleared. Empty with no flags."""
    kept = [flag for flag in flags if flag != "fuzzy"]
    if fuzzy:
        kept.insert(0, "fuzzy")
    return f"#, {', '.join(kept)}\n" if kept else ""


def _new_entry(original: PoEntry, strings: Mapping[str, str], *, wrap: bool, fuzzy: bool) -> str:
    """An entry with the source's ids, developers' notes and references, and these translations."""
    comments = [f"{text}\n" for _, text in original.comments if text.startswith(("#.", "#:"))]
    ids = {
        keyword: text
        for keyword, text in original.strings.items()
        if keyword not in original.keywords
    }
    all_strings = {**ids, **strings}
    statements = [write_statement(name, text, wrap=wrap) for name, text in all_strings.items()]
    return "".join([*comments, _flag_line(original.flags, fuzzy), *statements])


def _refill(
    entry: PoEntry, strings: Mapping[str, str], *, wrap: bool, fuzzy: bool
) -> Iterator[TextEdit]:
    """The edits that put these strings into an entry, and set or clear its fuzzy flag."""
    for keyword, text in strings.items():
        span = entry.spans.get(keyword, (entry.end, entry.end))
        yield TextEdit(*span, write_statement(keyword, text, wrap=wrap))
    for keyword in entry.keywords:
        if keyword not in strings and not entry.strings[keyword]:
            yield TextEdit(*entry.spans[keyword], "")  # a template's form that the language lacks
    if fuzzy or "fuzzy" in entry.flags:
        flags = _flag_line(entry.flags, fuzzy)
        for span, comment in entry.comments:
            if comment.startswith("#,"):
                yield TextEdit(*span, flags)
                flags = ""  # All flags are on this line now, so any further flag line is deleted.
            elif comment.startswith("#|"):
                yield TextEdit(*span, "")  # the previous msgid, which msgmerge noted
        if flags:
            start = min(start for start, _ in entry.spans.values())
            yield TextEdit.insert(start, flags)
