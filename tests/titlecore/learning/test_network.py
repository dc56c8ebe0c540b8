import numpy as np
import pytest

from titlecore.learning import adam
from titlecore.learning.logistic import probability
from titlecore.learning.network import Network, matrix

NAMES = tuple("abcde")
SETTINGS = adam.Settings(units=16, batch=64, steps=800, rate=0.01, bias=0)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def plain_log_odds(weights, example):
    total = 0
    for unit, (*own, bias, output) in enumerate(weights.T.tolist()):
        hidden = bias + sum(weight * value for weight, value in zip(own, example.tolist(), strict=True))
        total += output * (max(hidden, 0) if unit else hidden)
    return total


def fitted(inputs, labels, importance=1, offsets=0, **settings):
    columns = (np.full(len(inputs), each, np.float32) for each in (labels, importance, offsets))
    examples = adam.Examples(inputs, *columns)
    return Network(NAMES, adam.fit(examples, SETTINGS._replace(**settings), np.random.default_rng(0)))


@pytest.mark.parametrize("centre", [0.0, normal(5, seed=2)])
@pytest.mark.parametrize("size", [0, 1, 600])
@pytest.mark.kernels
def test_log_odds_match_plain_python_wherever_an_example_stands(size, centre):
    network, inputs = Network(NAMES, normal(7, 6), centre), normal(size, 5, seed=1)
    found = network.log_odds(inputs).tolist()
    assert found == pytest.approx([plain_log_odds(network.weights, x - centre) for x in inputs], abs=1e-4)
    assert found == [network.log_odds(example[None])[0] for example in inputs]


def test_inputs_are_found_by_name():
    features = {"new": [9, 9], "b": [3, 4], "a": [True, False]}
    assert matrix(features).tolist() == [[9, 3, 1], [9, 4, 0]]
    assert Network(("a", "b"), normal(4, 2)).inputs(features).tolist() == [[1, 3], [0, 4]]


@pytest.mark.parametrize("centre", [0.0, normal(5, seed=2)])
def test_shares_are_the_gradients_integrated_from_the_usual_inputs(centre):
    network, (usual, example) = Network(NAMES, normal(7, 6), centre), normal(2, 5, seed=1)
    base, (shares,) = network.shares(example[None], usual)
    assert [base, base + shares.sum()] == pytest.approx(
        network.log_odds(np.array([usual, example])), abs=1e-4
    )

    integrated, step = np.zeros(5), (example - usual).astype(float) / 1000
    for point in usual - centre + step * np.arange(1000)[:, None]:
        here = plain_log_odds(network.weights, point)
        integrated += [plain_log_odds(network.weights, point + move) - here for move in np.diag(step)]
    assert shares == pytest.approx(integrated, abs=0.02)


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    weights, inputs = random.normal(0, 0.5, (7, 4)), random.normal(size=(30, 5))
    examples = adam.Examples(
        inputs, random.integers(0, 2, 30), random.uniform(0, 2, 30), random.normal(size=30)
    )

    def loss(weights):
        odds = examples.offsets + [plain_log_odds(weights, example) for example in inputs]
        return np.mean(examples.importance * (np.logaddexp(0, odds) - examples.labels * odds))

    nudges = 1e-6 * np.eye(weights.size).reshape(-1, *weights.shape)
    numerical = [(loss(weights + nudge) - loss(weights - nudge)) / 2e-6 for nudge in nudges]
    assert adam.gradient(weights, examples).ravel() == pytest.approx(numerical, abs=1e-7)


@pytest.mark.parametrize("settings", [{"penalties": (1e-4, 1e-4)}, {"decay": 0.05}])
def test_it_learns_what_no_line_divides(settings):
    inputs, unseen = normal(2, 4000, 5)
    network = fitted(inputs, inputs[:, 0] * inputs[:, 1] > 0, **settings)
    assert np.mean((network.log_odds(unseen) > 0) == (unseen[:, 0] * unseen[:, 1] > 0)) > 0.93


@pytest.mark.parametrize("settings", [{"penalties": (0.1, 0.1)}, {"decay": 5}])
def test_penalties_and_decay_shrink_the_weights(settings):
    inputs = normal(200, 5)
    free, held = (fitted(inputs, inputs[:, 0] > 0, **each).weights[:5] for each in ({}, settings))
    assert np.abs(held).sum() < np.abs(free).sum() / 2


def test_importance_and_offsets_move_the_fitted_odds():
    inputs, labels = np.zeros((64, 5), np.float32), np.arange(64) % 2
    network = fitted(inputs, labels, importance=0.5 + labels, offsets=2)
    assert probability(network.log_odds(inputs) + 2) == pytest.approx(0.75, abs=0.01)


def test_what_training_never_saw_does_not_count():
    inputs = normal(200, 5) * np.float32([1, 1, 1, 1, 0])
    network = fitted(inputs, inputs[:, 0] > 0)
    moved = inputs + np.float32([0, 0, 0, 0, 1])
    assert network.log_odds(moved) == pytest.approx(network.log_odds(inputs), abs=1e-3)
    assert fitted(inputs[:0], [], bias=-2).log_odds(inputs).tolist() == [-2] * 200
