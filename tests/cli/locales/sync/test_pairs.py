import pytest

from glossline.errors import Invalid
from glossline.translation.gate import check
from tests.support.catalogs import catalog_pairs as pairs


def broken(path):
    return [p.location for p in pairs(path) if check(p.source, p.target, "en", p.target_lang)]


def test_a_folder_gives_every_translation_of_every_format(project):
    project.write("web/en/nav.json", {"home": "Home", "missing": "Missing", "blank": "Blank"})
    project.write("web/de/nav.json", {"home": "Start", "blank": "", "extra": "Mehr"})
    project.write("web/package.json", "not a catalog")
    project.write("app/app_en.arb", {"go": "Go", "@go": {"description": "A verb"}})
    project.write("app/app_pt_BR.arb", {"@@locale": "pt_BR", "go": "Ir"})
    project.write("po/fr.po", 'msgid "Yes"\nmsgstr "Oui"\n\n#, fuzzy\nmsgid "No"\nmsgstr "Oui"\n')
    project.write("node_modules/x/fr.po", "not ours")
    assert [(p.location, p.source, p.target, p.source_lang, p.target_lang) for p in pairs(".")] == [
        ("app/app_pt_BR.arb:3 (go)", "Go", "Ir", "en", "pt_BR"),
        ("po/fr.po:1 (Yes)", "Yes", "Oui", "en", "fr"),
        ("web/de/nav.json:2 (home)", "Home", "Start", "en", "de"),
    ]


def test_one_catalog_is_checked_alone_and_the_source_stands_for_all(project):
    for language in ("en-US", "de", "fr"):
        project.write(f"{language}.json", {"a": language})
    assert [pair.target for pair in pairs("de.json")] == ["de"]
    assert [pair.target for pair in pairs("en-US.json")] == ["de", "fr"]
    assert [pair.target for pair in pairs(".", "de")] == ["en-US", "fr"]


def test_only_a_form_for_one_number_may_leave_the_number_out(project):
    project.write(
        "en.json", {"n_one": "{{count}} file in {{dir}}", "n_other": "{{count}} files in {{dir}}"}
    )
    project.write("de.json", {"n_one": "Eine Datei in {{dir}}", "n_other": "Dateien in {{dir}}"})
    project.write("nl.json", {"n_one": "Eén bestand"})
    project.write("ru.json", {"n_one": "Файл в {{dir}}", "n_few": "{{count}} файла в {{dir}}"})
    assert broken(".") == ["de.json:3 (n_other)", "nl.json:2 (n_one)", "ru.json:2 (n_one)"]


@pytest.mark.parametrize("msgid", ["%(n)d file by %(who)s", "One file by %(who)s"])
@pytest.mark.parametrize(
    ("text", "is_broken"),
    [("Eine Datei von %(who)s", False), ("%(n)d Datei von %(who)s", False), ("%(n)d Datei", True)],
)
def test_a_gettext_singular_may_spell_out_its_number_but_nothing_else(
    project, msgid, text, is_broken
):
    project.write(
        "de.po", f'msgid "{msgid}"\nmsgid_plural "%(n)d files by %(who)s"\nmsgstr[0] "{text}"\n'
    )
    assert bool(broken("de.po")) == is_broken


def test_a_folder_where_nothing_can_be_paired_is_an_error(glossline, project):
    project.write("de.json", {"a": "A"})
    project.write("fr.json", {"a": "A"})
    result = glossline("check", ".")
    assert result.code == 2
    assert "--from" in result.err


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("de.json", "{", "not valid JSON"), ("shop.po", 'msgid "a"\nmsgstr "b"', "Language line")],
)
def test_a_catalog_that_cannot_be_checked_is_not_passed_over(project, name, text, cause):
    project.write("en.json", {"a": "A"})
    project.write(name, text)
    with pytest.raises(Invalid, match=cause):
        pairs(".")
