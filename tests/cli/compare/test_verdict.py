import random

import pytest

from glossline_cli.compare.verdict import verdict_on


def test_the_chance_is_that_of_so_many_coins_falling_alike():
    verdict = verdict_on([[[0]] * 6, [[1]] * 6])
    assert verdict.p_value == pytest.approx(2 / 2**6, abs=0.005)
    assert verdict.better == "B"


def test_the_cells_of_one_record_are_one_piece_of_evidence():
    verdict = verdict_on([[[1] * 40, [1]], [[0] * 40, [1]]])
    assert (verdict.references, verdict.p_value, verdict.better) == (41, 1, None)


def test_equally_good_models_are_seldom_told_apart():
    rng = random.Random(1)

    def model():
        return [[rng.random() < 0.8] for _ in range(30)]

    assert sum(verdict_on([model(), model()]).better is not None for _ in range(40)) <= 4
