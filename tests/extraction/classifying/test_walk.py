"""The walk and the word search, with no model: a function chooses from each menu."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.extraction.classifying.requests import shortened
from glossline.extraction.classifying.taxonomy import Taxonomy
from glossline.extraction.classifying.walk import MAX_CALLS, MAX_NAMES_READ, Choice, TreeWalk
from tests.support.taxonomies import paths_of


def tree(*paths):
    return Taxonomy((None, path) for path in paths)


WIDE = tree(*(f"A{a} > B{b} > C{c}" for a in range(20) for b in range(20) for c in range(20)))
BRANDS = tree(*(f"Brand{number:05}x" for number in range(5_000)), "Fjellvind")


def walked(taxonomy, choose, hits=(), names=None):
    """The path at which the walk ends, and the menus that it offered."""
    menus = []

    def recorded(menu):
        menus.append(menu)
        return Choice(choose(menu), names)

    end = TreeWalk(taxonomy, list(hits), recorded).run()
    return end and end.path, menus


def knowing(category):
    return lambda menu: [each for each in category.lineage()[::-1] if each in menu.numbers][:1]


def test_a_small_tree_is_offered_whole_in_one_call():
    small = tree("Home > Lighting > Lamps", "Home > Kitchen", "Toys")
    path, (menu,) = walked(small, knowing(small.find("Home > Lighting > Lamps")))
    assert path == "Home > Lighting > Lamps"
    names = {"1": "Home", "1.1": "Lighting", "1.1.1": "Lamps", "1.2": "Kitchen", "2": "Toys"}
    assert menu.choices() == names


@pytest.mark.parametrize("path", ["A19 > B19 > C19", "A19 > B19", "A19"])
def test_a_large_tree_is_walked_to_a_leaf_or_an_inner_category(path):
    end, menus = walked(WIDE, knowing(WIDE.find(path)))
    assert end == path
    assert len(menus) <= 3
    assert max(len(menu.numbers) for menu in menus) <= 60


def test_none_fits():
    path, menus = walked(WIDE, lambda menu: [])
    assert (path, len(menus)) == (None, 1)


def test_the_walk_goes_back_from_a_branch_in_which_nothing_fits():
    wrong, right = WIDE.find("A9"), WIDE.find("A19 > B1 > C1")

    def misled(menu):
        is_first = wrong in menu.numbers and wrong not in menu.unfolded
        return [wrong] if is_first else knowing(right)(menu)

    path, menus = walked(WIDE, misled)
    assert path == right.path
    assert [wrong in menu.numbers for menu in menus[:3]] == [True, True, False]


def test_a_close_second_is_opened_beside_the_best_pick():
    wrong, right = WIDE.find("A9"), WIDE.find("A19 > B1")
    first_picks = [[wrong, right.parent]]
    path, menus = walked(WIDE, lambda m: first_picks.pop() if first_picks else knowing(right)(m))
    assert path == right.path
    assert {wrong.children[0], right} <= menus[1].numbers.keys()


def test_a_picked_hit_is_compared_with_its_siblings():
    hit, right = WIDE.find("A19 > B19 > C1"), WIDE.find("A19 > B19 > C2")
    path, menus = walked(WIDE, lambda m: [right if right in m.numbers else hit], [hit])
    assert (path, len(menus)) == (right.path, 2)
    assert hit.path in menus[0].choices().values()


def test_a_model_that_keeps_turning_back_runs_out_of_calls():
    many = tree(*(f"A{a} > B{b}" for a in range(100) for b in range(70)))
    calls = []

    def choose(menu):
        calls.append(menu)
        return Choice([next(iter(menu.numbers))] if many.root in menu.unfolded else [])

    walk = TreeWalk(many, [], choose)
    walk.run()
    assert (len(calls), walk.is_cut_short) == (MAX_CALLS, True)


def test_a_brand_that_the_text_names_takes_one_small_call():
    hits = BRANDS.search(["A FJELLVIND day pack"])
    path, (menu,) = walked(BRANDS, knowing(BRANDS.find("Fjellvind")), hits)
    assert (path, len(menu.numbers)) == ("Fjellvind", 6)


def test_a_long_list_is_searched_for_the_names_that_the_model_gives():
    right = BRANDS.find("Fjellvind")
    path, menus = walked(
        BRANDS, knowing(right), BRANDS.search(["Фьельвинд"]), ["Fjelvind", "Fjell"]
    )
    assert (path, [len(menu.numbers) for menu in menus]) == ("Fjellvind", [5, 6])


@pytest.mark.parametrize("names", [None, ["Another"]])
def test_a_list_that_is_short_enough_is_read_whole_when_both_searches_miss(names):
    brands = tree(*(f"Brand{number}" for number in range(MAX_NAMES_READ)))
    path, menus = walked(brands, knowing(brands.find("Brand2999")), names=names)
    assert (path, [len(menu.numbers) for menu in menus]) == ("Brand2999", [5, MAX_NAMES_READ])


def test_a_walk_that_goes_back_to_a_long_list_still_finds_what_no_search_does():
    kinds = tree(*(f"A{a} > B" for a in range(400)))
    first_picks = [[kinds.find("A0")]]
    right = knowing(kinds.find("A399 > B"))
    path, _ = walked(kinds, lambda menu: first_picks.pop() if first_picks else right(menu))
    assert path == "A399 > B"


def test_a_walk_reads_only_so_many_names_however_many_long_lists_it_opens():
    lists = tree(*(f"A{a} > B{b}" for a in range(5) for b in range(2_000)))
    _, menus = walked(lists, lambda m: list(m.numbers)[:1] if lists.root in m.unfolded else [])
    assert 2_000 < sum(len(menu.numbers) for menu in menus) < MAX_NAMES_READ


PATHS = st.lists(st.lists(st.sampled_from("abcdefghi"), min_size=1, max_size=5), min_size=1)


@given(PATHS, st.data())
def test_a_model_that_knows_the_category_always_reaches_it(paths, data):
    taxonomy = tree(*(f"{n} > {' > '.join(path)}" for path in paths for n in range(8)))
    categories = st.sampled_from(list(taxonomy))
    right, hits = data.draw(categories), data.draw(st.lists(categories, max_size=15))
    path, menus = walked(taxonomy, knowing(right), hits)
    assert path == right.path
    for menu in menus:
        by_number = {number: category.path for category, number in menu.numbers.items()}
        assert paths_of(menu.choices()) == by_number


@given(st.randoms(use_true_random=False), st.sampled_from([WIDE, BRANDS]))
def test_whatever_is_picked_the_walk_ends_at_a_pick_within_its_calls(random, taxonomy):
    picked = {None}

    def choose(menu):
        picks = random.sample(list(menu.numbers), min(random.randrange(3), len(menu.numbers)))
        picked.update(pick.path for pick in picks)
        return picks

    path, menus = walked(taxonomy, choose)
    assert path in picked
    assert len(menus) <= MAX_CALLS


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("A brass desk lamp", "Desk Lamps"),
        ("LAMPE de bureau", "Lamps"),
        ("two AA batteries", "Battery"),
        ("cafe creme", "Café Crème"),
        ("真鍮の卓上照明です", "卓上照明"),
        ("Настольная лампа", "Лампы"),
    ],
)
def test_the_search_finds_names_in_other_forms_and_scripts(text, best):
    names = tree("Lamps", "Desk Lamps", "Desks", "Battery", "Café Crème", "卓上照明", "Лампы")
    assert names.search([text])[0].name == best


def test_a_long_text_is_cut_to_its_start_and_the_passage_that_names_a_hit():
    texts = {"title": "Day pack", "body": "It is light. " * 5_000 + "Made by Fjellvind in Norway."}
    short = shortened(texts, 1_200, BRANDS.search(list(texts.values())))
    assert short["title"] == "Day pack"
    assert "Fjellvind" in short["body"]
    assert len(short["body"]) < 1_500
