import numpy as np
import pytest

from marchland.rules.effects import Effect, Requirement, bonus

TRUTHS = {"yes": True, "no": False, "unknown": None, "some": np.array([True, False])}


def judge(requirement):
    return TRUTHS[requirement.name]


def effect(value, *names, **options):
    rows = (Requirement("tech", name.lstrip("!"), "player", not name.startswith("!")) for name in names)
    return Effect("kind", value, tuple(rows), **options)


@pytest.mark.parametrize(
    ("names", "applies"),
    [("", 1), ("yes !no", 1), ("yes no", 0), ("!yes", 0), ("unknown", 0), ("!unknown", 0)],
)
def test_an_effect_needs_all_its_requirements_decided_and_met(names, applies):
    assert bonus([effect(1, *names.split())], judge) == applies


def test_effects_add_up_for_many_targets_at_once():
    assert bonus([effect(5), effect(-2, "some", "yes"), effect(10, "!some")], judge).tolist() == [3, 15]


def test_an_effect_that_a_policy_scales_is_left_out():
    assert bonus([effect(5, multiplier="Freedom"), effect(1)], judge) == 1
