from glossline_cli.terminal import console


def test_a_long_table_has_one_aligned_and_harmless_line_for_each_row(capsys):
    long = "word " * 50
    console.table(("id", "value"), iter([("日本", "\x1b[2J"), (None, long), *[(1, "a")] * 1000]))
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == ["id     value", "日本   \\x1b[2J", f"       {long.strip()}"]
    assert lines[3:] == ["1      a"] * 1000
