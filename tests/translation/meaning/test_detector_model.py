import shutil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

from glossline.translation.meaning.detector_model import load_identifier, repack_in_place


@pytest.fixture(scope="module")
def identifiers(tmp_path_factory):
    """The library's own, ours in a plain install, and ours in the layer."""
    layer = tmp_path_factory.mktemp("layer")
    shutil.copytree(MODEL_DIR / "data", layer / "py3langid" / "data")
    repack_in_place(layer)
    assert not (layer / "py3langid" / MODEL_FILE).exists()
    return LanguageIdentifier.from_model_file(MODEL_FILE), load_identifier(), load_identifier(layer)


@settings(derandomize=True, deadline=None)
@given(text=st.text())
@example(text="Das Brot ist heute besonders frisch.")
@example(text="Хлеб сегодня особенно свежий.")
@example(text="今日のパンは特に新鮮です。")
def test_the_mapped_model_gives_the_same_scores_as_the_library(identifiers, text):
    theirs, *ours = (identifier.rank(text) for identifier in identifiers)
    assert ours == [theirs, theirs]
