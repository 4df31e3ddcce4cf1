from glossline.translation import gate


def test_prose_has_one_nul_for_each_piece_of_syntax():
    assert gate.prose_of("Hi <b>{name}</b>, see example.com") == "Hi \0\0\0, see \0"
    assert gate.prose_of("Plain words") == "Plain words"


def test_an_icu_message_gives_its_other_branch():
    source = "You have {n, plural, one {a pear} other {# pears}}"
    target = "{n, plural, one {Eine Birne} other {# Birnen}} für dich"
    assert gate.prose_pair(source, target) == ("You have \0 pears", "\0 Birnen für dich")


def test_a_translation_is_read_in_the_light_of_its_source():
    assert gate.prose_pair("5% off", "%5 indirim") == ("5% off", "%5 indirim")
