"""A source whose name gives no language, and whose texts are not in the assumed one."""

from pathlib import Path

import pytest

from glossline_cli.locales.sync import assumed_language

CHINESE = "这个工具可以帮助你整理照片，并且自动备份到家里的电脑。安装之后，请先选择一个文件夹。"
GERMAN = "Dieses Werkzeug ordnet Ihre Fotos und sichert sie jeden Abend auf dem Rechner zu Hause."
ENGLISH = "This tool sorts your photos, and backs them up to the computer at home every evening."
CODE = "```sh\n# Install the tool, and then start it from the folder with the photos\nmake\n```"
ANDROID = f'<resources><string name="about">{GERMAN}</string></resources>'


@pytest.mark.parametrize(
    ("name", "content", "language"),
    [
        ("README.md", f"# Album\n\n{CODE}\n\n{CHINESE}\n\n{CODE}\n", "zh-Hans"),
        ("res/values/strings.xml", ANDROID, "de"),
        ("messages.properties", f"about = {GERMAN}\n", "de"),
        ("app.pot", f'msgid "{GERMAN}"\nmsgstr ""\n', "de"),
    ],
)
def test_it_is_refused_until_its_language_is_given(glossline, project, name, content, language):
    project.write(name, content)
    command = ("translate", name, "--to", "fr", "--write-mock")
    refused = glossline(*command)
    assert (refused.code, f"--from {language}," in refused.err) == (2, True)
    assert not list(Path().rglob("*fr*"))
    assert " filled" in glossline(*command, "--from", language).out


@pytest.mark.parametrize("out", ["", ", out: 'i18n/{lang}.md'"])
def test_from_is_believed_and_other_catalogs_go_on(glossline, project, out):
    project.write("README.md", CHINESE)
    project.write("en.json", {"about": GERMAN})
    config = "catalogs: [{path: en.json}, {path: README.md%s}]"
    project.write("glossline.yaml", config % out)
    result = glossline("translate", "--to", "fr,ja", "--write-mock")
    assert (result.code, result.err.count("reads like"), result.out.count("filled")) == (1, 1, 2)
    project.write("glossline.yaml", config % f"{out}, from: en")
    assert glossline("translate", "--to", "fr", "--write-mock").code == 0


@pytest.mark.parametrize(
    "text", ["# 相册", "Foto Album", f"{CHINESE * 3}\n\n" + f"{ENGLISH}\n\n" * 12, CODE]
)
def test_a_few_words_or_a_quotation_decide_nothing(project, text):
    project.write("README.md", text)
    assert project.plan("README.md", "fr").works


def test_check_refuses_it_and_a_run_with_nothing_to_fill_does_not_look(
    glossline, project, monkeypatch
):
    project.write("README.md", CHINESE)
    project.write("README.de.md", GERMAN)
    result = glossline("check", "README.md")
    assert (result.code, "`from: zh-Hans`" in result.err) == (2, True)
    monkeypatch.setattr(assumed_language, "_other_language", pytest.fail)
    assert glossline("translate", "README.md").code == 0
