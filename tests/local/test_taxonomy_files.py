"""Taxonomies as their publishers ship them, and as teams save them."""

import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from glossline.errors import BadConfig
from glossline.extraction.classifying.taxonomy import Taxonomy
from glossline.local.taxonomy_files import read_taxonomy

PATHS = ["Food, Drink", "Food, Drink > Tea", "Food, Drink > Tea > Green - Loose"]
WITH_IDS = list(zip(["1", "20", "300"], PATHS, strict=True))
WITHOUT_IDS = [(None, path) for path in PATHS]
REVERSED = ";;Food, Drink;1\n;Tea;Food, Drink;20\nGreen - Loose;Tea;Food, Drink;300\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_taxonomy(name, tmp_path)

    return read


def lines(pattern):
    return "".join(pattern.format(id=id, path=path) + "\n" for id, path in WITH_IDS)


def in_columns(delimiter):
    """Each id, and then each level, in a column of its own."""
    return lines("{id} > {path}").replace(" > ", delimiter)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("google.txt", "# Taxonomy_Version: 2021-09-21\n" + lines("{id} - {path}")),
        ("windows.txt", "\ufeff" + lines("{id} - {path}").replace("\n", "\r\n\r\n")),
        ("tight.txt", lines("{id}: {path}").replace(" > ", ">")),
        ("spaced.txt", lines("{id} {path}")),
        ("tabs.txt", "ID\tPath\n" + lines("{id}\t{path}")),
        ("plain.csv", "id,path\n" + lines('{id},"{path}"')),
        ("bare.csv", lines('{id},"{path}"')),
        ("titled.csv", "Categories\n\nCategory ID;Notes;Full Path\n" + lines("{id};new;{path}")),
        ("swapped.csv", "Category,Code\n" + lines('"{path}",{id}')),
        ("german.csv", "sep=;\nNummer;Pfad\n" + lines("{id};{path}")),
        ("named.csv", "id;name;Pfad\n" + lines("{id};x;{path}")),
        ("levels.tsv", "id\tLevel 1\tLevel 2\tLevel 3\n" + in_columns("\t")),
        ("sub.csv", "id;Category;Subcategory;Sub-subcategory\n" + in_columns(";")),
        ("tiers.csv", "Unique ID;Tier 1;Tier 2;Tier 3;Parent\n" + in_columns(";")),
        ("repeated.txt", lines("{id} - {path}") + lines("{id} - {path}").replace(" > ", ">")),
        ("reversed.csv", "Level 10;Level 2;Level 1;id\n" + REVERSED),
        ("subs.csv", "Sub-subcategory;Subcategory;Category;id\n" + REVERSED),
        ("headless.csv", in_columns(";")),
        ("merged.csv", "id;L1;L2;L3\n1;Food, Drink\n20;;Tea\n300;;;Green - Loose\n"),
        ("pasted.csv", lines('"{id} - {path}"')),
    ],
)
def test_ids_and_paths(read, name, content):
    assert read(name, content) == WITH_IDS


def test_shopifys_ids_are_kept_whole(read):
    content = "# Format: {GID} : {Name}\n\n" + lines("gid://shopify/Category/a-{id:<6} : {path}")
    expected = [(f"gid://shopify/Category/a-{id}", path) for id, path in WITH_IDS]
    assert read("categories.txt", content) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", lines("{path}")), ("a.csv", "Path\n" + lines('"{path}"'))],
)
def test_paths_alone(read, name, content):
    assert read(name, content) == WITHOUT_IDS


@pytest.mark.parametrize(("name", "header"), [("a.txt", ""), ("a.csv", ""), ("a.csv", "Brand\n")])
def test_brands_stay_whole(read, name, header):
    brands = ["7 Up", "#1 Fashion", "Dolce - Gabbana", "Code", "ASUS", "Asus", "TVs >50 in", "Å"]
    assert read(name, header + "\n".join(brands)) == [(None, brand) for brand in brands]


def test_a_brand_that_is_listed_twice_counts_once(read):
    assert read("a.txt", "Asus\nAcer\nAsus") == [(None, "Asus"), (None, "Acer")]


def test_two_ids_with_one_path_are_two_categories_with_their_own_children(read):
    content = "1 - A > B\n11 - A > B > C\n2 - A > B\n21 - A > B > D"
    tree = Taxonomy(read("a.txt", content))
    assert [child.id for child in tree.find("A").children] == ["1", "2"]
    assert [tree.find(id).parent.id for id in ("11", "21")] == ["1", "2"]
    assert [category.id for category in tree.matching("b")][:2] == ["1", "2"]
    assert tree.find("A > B") is None
    assert tree.find("a > b > d").id == "21"


def test_a_workbook_gives_its_longest_sheet_with_ids_as_they_are_shown(tmp_path):
    book = Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Tree")
    for row in (["Our categories"], [], ["ID", "Path"], [7, "Home"], [12.0, "Home > Lamps"]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read_taxonomy("a.xlsx", tmp_path) == [("007", "Home"), ("12", "Home > Lamps")]


def test_a_workbooks_formula_with_no_result_is_refused_where_it_is_used(tmp_path):
    book = Workbook()
    for row in (["ID", "Path", "Sales"], [1, "Home", "=1+1"], ["=A2+1", "Toys"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(BadConfig, match="line 3: the formula has no saved result"):
        read_taxonomy("a.xlsx", tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "1 - A\n# B\n1 - B", "the id '1' is on line 1 and on line 3"),
        ("a.txt", "10 kg\n20 kg", "the path 'kg' is on line 1 and on line 2"),
        ("a.csv", "id,path\n1,A\n2,A", "the path 'A' is on line 2 and on line 3"),
        ("a.csv", "id,path\n1,A\n2,", "line 3 has no path"),
        ("a.txt", "A > > B", "line 1 has no path, or a level with no name"),
        ("a.txt", " > ".join("A" * 21), "more than 20 levels"),
        ("a.txt", "# Nothing\n", "it has 0 categories"),
        ("a.csv", "", "it has 0 categories"),
        ("a.csv", "id,parent_id,name\n1,,A\n2,1,B", "give it a column `path`"),
        ("a.csv", "id,eins,zwei\n1,A,B", "must call one of its columns `path`"),
        ("a.csv", "eins,zwei\nA,B", "needs a header with the column `path`"),
        ("a.txt", "Café".encode("cp1252"), "is not UTF-8 text"),
        ("a.txt", "Cafe".encode("utf-16-le"), "is not UTF-8 text"),
        ("a.xlsx", "text", "is damaged"),
        ("a.csv", "id,path\n1,A\n#N/A,B", "line 3: #N/A is a spreadsheet's error"),
        ("a.json", "[]", "a text file with a path on each line"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(read, name, content, cause):
    with pytest.raises(BadConfig) as raised:
        read(name, content)
    assert cause in raised.value.message
    assert name in raised.value.message


def test_fifty_thousand_categories_are_the_limit():
    names = [f"Brand{number}x" for number in range(50_001)]
    assert len(read_taxonomy(names[1:], Path())) == 50_000
    with pytest.raises(BadConfig, match="50,001 categories"):
        read_taxonomy(names, Path())


NAMES = st.text('ab é&,;"|-:#1', min_size=1).map(lambda name: " ".join(f"x{name}".split()))
TREES = st.lists(st.lists(NAMES, min_size=1, max_size=3).map(" > ".join), min_size=1, unique=True)


@given(TREES, st.sampled_from(",;\t"))
def test_any_tree_comes_back_from_a_sheet_and_from_text(tmp_path_factory, paths, delimiter):
    folder = tmp_path_factory.mktemp("tree")
    categories = [(str(number), path) for number, path in enumerate(paths)]
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "path"), *categories])
    assert read_taxonomy("a.csv", folder) == categories
    assert read_taxonomy([f"{id} - {path}" for id, path in categories], folder) == categories


def test_an_indented_outline_is_refused_and_a_stray_space_is_not():
    with pytest.raises(BadConfig, match="levels by indenting"):
        read_taxonomy(["Home", "  Lighting", "    Lamps", "Outdoors", "  Tents"], Path())
    assert read_taxonomy(["Acme", " Bolt"], Path()) == [(None, "Acme"), (None, "Bolt")]
