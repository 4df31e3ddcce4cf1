from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline_cli.locales.formats.catalog import TargetFile
from glossline_cli.locales.formats.yaml.catalog import read_yaml

FILES = "en:\n  files:\n    one: One file\n    other: '%{count} files'\n"


def catalog(source, target="", language="de"):
    document = read_yaml(Path("en.yml"), source.encode())
    return document.catalog(TargetFile(Path(f"{language}.yml"), target.encode(), language, "en"))


def filled(source, target="", language="de"):
    found = catalog(source, target, language)
    missing = [
        message for message in found.messages if message.value is None and not message.obstacle
    ]
    return found.filled({message.key: message.source.replace("e", "é") for message in missing})


@pytest.mark.parametrize(
    ("source", "language", "target", "root"),
    [
        ("en.yml", "pl", "pl.yml", "pl"),
        ("devise.en.yml", "pt-br", "devise.pt-BR.yml", "pt-BR"),
        ("views/en.yaml", "no", "views/no.yaml", '"no"'),
    ],
)
def test_a_new_file_has_its_language_as_name_and_root(project, source, language, target, root):
    project.write(source, "---\nen:\n    save: Save\n")
    project.fill(source, language)
    assert project.text(target) == f"---\n{root}:\n    save: {language}:Save\n"


def test_a_file_with_no_root_gets_none():
    assert filled("nav:\n  home: Home\n") == "nav:\n  home: Homé\n"


def test_only_the_new_lines_differ():
    source = "en:\n  a: Tea\n  b: Bed\n  c:\n    d: Deer\n    e: Elk\n  f: Fee\n  g: Gem\n"
    target = (
        "\ufeff# Ours 🙂\r\nde:\r\n  # about b\r\n  b:   'Bett'  # short\r\n\r\n"
        "  c:\r\n    d: |+\r\n      Reh\r\n\r\n  f: # later\r\n  old: Alt"
    )
    assert filled(source, target) == (
        "\ufeff# Ours 🙂\r\nde:\r\n  a: Téa\r\n  # about b\r\n  b:   'Bett'  # short\r\n\r\n"
        "  c:\r\n    d: |+\r\n      Reh\r\n\r\n    e: Elk\r\n  f: Féé # later\r\n  g: Gém\r\n"
        "  old: Alt"
    )


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("pl", ["one", "few", "many", "other"]),
        ("ja", ["other"]),
        ("fr", ["one", "other"]),
        ("cs", ["one", "few", "other"]),
        ("ar", ["zero", "one", "two", "few", "many", "other"]),
    ],
)
def test_a_plural_gets_the_forms_that_rails_looks_for(language, forms):
    assert list(yaml.safe_load(filled(FILES, language=language))[language]["files"]) == forms


def test_zero_is_kept_in_every_language():
    written = yaml.safe_load(filled(FILES + "    zero: Empty set\n", language="ru"))["ru"]["files"]
    assert written["zero"] == "Empty sét"
    assert written["one"] == "%{count} filés"


def test_other_alone_makes_no_plural():
    source = "en:\n  pet:\n    cat: Cat\n    other: Other\n"
    assert [message.key for message in catalog(source, language="pl").messages] == [
        "pet/cat",
        "pet/other",
    ]


def test_a_person_may_write_a_plural_as_one_text_or_the_reverse():
    (message,) = catalog(FILES, "ja:\n  files: '%{count} 件'\n", "ja").messages
    assert (message.value, message.obstacle) == ("%{count} 件", None)
    messages = catalog(
        "en:\n  files: 'Files: %{count}'\n", FILES.replace("en:", "pl:"), "pl"
    ).messages
    assert [message.value for message in messages] == ["One file", "%{count} files"]


def test_check_lets_one_spell_its_number_out_but_no_other_form(project):
    project.write("en.yml", FILES.replace("One file", "'%{count} file'"))
    project.write("de.yml", "de:\n  files:\n    one: Eine Datei\n    other: Dateien\n")
    found = [where for where, verdict in project.verdicts() if verdict.findings]
    assert found == ["de.yml:4 (files/other)"]


def test_lists_symbols_and_keys_keep_their_meaning():
    source = (
        "en:\n  months: [~, June]\n  link: :errors.blank\n  :title: Header\n  no: Never\n"
        "  'yes': Sure\n  size: 3\n  steps:\n  - name: Open\n    done: false\n"
    )
    assert filled(source) == (
        "de:\n  months:\n    - ~\n    - Juné\n  link: :errors.blank\n  :title: Héadér\n"
        "  no: Névér\n  'yes': Suré\n  size: 3\n  steps:\n    - name: Opén\n      done: false\n"
    )


def test_a_short_list_is_completed_in_its_own_style():
    source = "en:\n  days: [Mon, Tue]\n"
    assert filled(source, "de:\n  days:\n  - Mo\n") == "de:\n  days:\n  - Mo\n  - Tué\n"
    assert filled(source, "de:\n  days: [Mo]\n") == 'de:\n  days: [Mo, "Tué"]\n'


def test_english_number_formats_and_date_order_are_not_copied():
    source = (
        "en:\n  date:\n    order: [year, month]\n  number:\n    format:\n      separator: '.'\n"
        "    currency:\n      format:\n        unit: $\n  yes_please: Please\n"
    )
    assert filled(source) == "de:\n  yes_please: Pléasé\n"


def test_block_scalars_stay_blocks():
    source = "en:\n  a: |\n    One\n\n    Three\n  b: >-\n    Five\n    seven\n"
    assert filled(source) == "de:\n  a: |\n    Oné\n\n    Thréé\n  b: >-\n    Fivé sévén\n"


@pytest.mark.parametrize("after", ["      # a remark\n", "        \n", "  z: Ende", "  z: Ende\n"])
def test_a_block_takes_in_nothing_that_follows_it(after):
    written = filled("en:\n  y: Up\n  a: |\n    One\n    Two\n", f"de:\n  y: Auf\n{after}")
    assert yaml.safe_load(written)["de"]["a"] == "Oné\nTwo\n"


def test_comments_are_notes_and_may_forbid_translation():
    source = (
        "en:\n  # Do not translate %{name}\n  hi: Hey %{name} # a greeting\n"
        "  # Do not translate\n  brand: Acme\n"
    )
    message, brand = catalog(source).messages
    assert message.context == "Key: hi\nDo not translate %{name}\na greeting"
    assert (message.is_verbatim, brand.is_verbatim) == (False, True)


ANCHORS = "en:\n  a: &shared\n    x: Ten\n    z: Zero\n  b: *shared\n  c:\n    <<: *shared\n"


def test_the_sources_aliases_are_expanded():
    assert yaml.safe_load(filled(ANCHORS))["de"] == {k: {"x": "Tén", "z": "Zéro"} for k in "abc"}


def test_an_alias_in_both_files_is_filled_at_its_anchor():
    target = "de:\n  a: &ours\n    x: Zehn\n  b: *ours\n  c:\n    <<: *ours\n"
    written = filled(ANCHORS, target)
    assert "  b: *ours\n" in written
    assert yaml.safe_load(written)["de"] == {k: {"x": "Zehn", "z": "Zéro"} for k in "abc"}


def test_nothing_is_written_through_an_alias_or_over_another_shape():
    source = "en:\n  a: {x: Ten}\n  b: {x: Ten, z: Zero}\n  c: {x: Ten}\n"
    target = "de:\n  a: &ours {x: Zehn}\n  b: *ours\n  c: Text\n"
    assert [message.key for message in catalog(source, target).messages if message.obstacle] == [
        "b/x",
        "b/z",
        "c/x",
    ]
    assert filled(source, target) == target


@pytest.mark.parametrize("target", ["---\n", "# Ours\n", "de:\n", "de: {}\n", "de: ~ # x", "{}"])
def test_an_empty_target_is_filled(target):
    assert yaml.safe_load(filled("en:\n  a: Tea\n", target)) == {"de": {"a": "Téa"}}


def test_a_persons_texts_follow_a_renamed_key_and_a_shifted_list(project):
    project.write("en.yml", "en:\n  old: Save it\n  steps: [Open the box, Plug it in]\n")
    project.write("de.yml", "de:\n  old: Speichern\n  steps:\n  - Auspacken\n  - Einstecken\n")
    project.fill("en.yml", "de")
    project.write("en.yml", "en:\n  new: Save it\n  steps: [Pay, Open the box, Plug it in]\n")
    project.fill("en.yml", "de")
    written = yaml.safe_load(project.text("de.yml"))["de"]
    assert written["new"] == "Speichern"
    assert written["steps"] == ["de:Pay", "Auspacken", "Einstecken"]


def test_check_allows_a_locales_date_format_and_the_arguments_of_errors(glossline, project):
    page = "{}:\n  date:\n    formats:\n      short: '{}'\n  errors:\n    a: {}\n    b: {}\n"
    project.write("en.yml", page.format("en", "%b %d", "is blank", "is blank"))
    project.write("de.yml", page.format("de", "%d.%m.%y", "leer %{attribute}", "leer %{attribut}"))
    project.write("Gemfile", "gem 'rails'\n")
    glossline("init")
    found = [line["location"] for line in glossline("check", "--json").lines if line["findings"]]
    assert found == ["de.yml:7 (errors/b)"]


def doubling(levels):
    rows = (f"  k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(levels))
    return "en:\n  k0: &k0 Text\n" + "".join(rows)


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("en:\n  a: b: c\n", "", "en.yml, line 2: not valid YAML"),
        ("en:\n  a: \x01\n", "", "line 2: not valid YAML"),
        ("en:\r  a: b\r", "", "CR alone"),
        ("- a\n", "", "a map of keys"),
        ("en: {a: b}\n---\nde: {}\n", "", "line 2: a second document"),
        ("en: &a\n  b: *a\n", "", "names no anchor"),
        (doubling(40), "", "aliases repeat over 200,000"),
        ("en: " + "[" * 102, "", "more than 100 levels"),
        (FILES, "fr:\n  a: b\n", "de.yml, line 1: no root key is this language"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(source, target, message):
    with pytest.raises(Invalid, match=message):
        catalog(source, target)


PIECES = [*"ab é🙂\n\t:#-'\"\\%{}[],&*!|>\x85\u2028", "no", ": ", " #", "1"]
# A text that starts with a colon would be written as a symbol.
TEXTS = (
    st.lists(st.sampled_from(PIECES), max_size=6)
    .map("".join)
    .filter(lambda text: text.strip() and text[0] != ":")
)
TREES = st.dictionaries(
    st.sampled_from(["a", "b", "no", "c d", "1"]),
    st.recursive(
        TEXTS,
        lambda inner: (
            st.lists(inner, min_size=1, max_size=3)
            | st.dictionaries(st.sampled_from("xyz"), inner, min_size=1)
        ),
        max_leaves=5,
    ),
    min_size=1,
)
STYLES = st.fixed_dictionaries(
    {
        "default_style": st.sampled_from([None, None, "|", ">", "'"]),
        "default_flow_style": st.sampled_from([False, False, None, True]),
        "indent": st.sampled_from([2, 4]),
        "line_break": st.sampled_from(["\n", "\r\n"]),
    }
)


def thinned(tree, random):
    if isinstance(tree, dict):
        return {key: thinned(value, random) for key, value in tree.items() if random.random() < 0.7}
    if isinstance(tree, list):
        return [thinned(value, random) for value in tree[: random.randint(0, len(tree))]]
    return random.choice([tree, tree, "", None])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TREES, STYLES, STYLES, st.randoms(use_true_random=False))
def test_any_partial_file_is_completed_to_the_whole(tree, source_style, target_style, random):
    source = yaml.safe_dump({"en": tree}, **source_style)
    target = yaml.safe_dump({"de": thinned(tree, random)}, **target_style)
    found = catalog(source, target)
    assert found.filled({}) == target
    written = found.filled(
        {message.key: message.source for message in found.messages if message.value is None}
    )
    assert yaml.safe_load(written) == {"de": tree}
    redone = catalog(source, written).filled(
        {message.key: message.source for message in found.messages}
    )
    assert yaml.safe_load(redone) == {"de": tree}


def test_check_only_doubts_a_spelled_out_one(project):
    project.write("en.yml", FILES)
    project.write("fr.yml", "fr:\n  files:\n    one: Un fichier\n")
    project.write("ru.yml", "ru:\n  files:\n    one: Один файл\n")
    doubts = [(where, d.code) for where, verdict in project.verdicts() for d in verdict.doubts]
    found = [where for where, code in doubts if code == "placeholder_missing"]
    assert found == [
        "fr.yml:3 (files/one)"
    ]  # Russian `one` is also for 21, so there it is a finding.
