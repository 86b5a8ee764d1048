import numpy as np
import pytest

import watchlearn as wl
from watchlearn.models.kernel.ridge import distances, matern, solved


def run_of(law, steps=300, features=2, seed=0, noise=0.0):
    random = np.random.default_rng(seed)
    seen = random.uniform(-1, 1, (steps, features))
    return wl.Run(seen, [law(*row) + noise * random.normal() for row in seen])


def wave(x, y, *_):
    return float(np.sin(3 * x) * y)


def error(clone, run):
    return np.abs(np.subtract(clone.predict(run), run.actions)).mean()


def test_the_ridge_solution_is_scikit_learns():
    from sklearn.gaussian_process.kernels import Matern
    from sklearn.kernel_ridge import KernelRidge

    points, asked, targets = np.random.default_rng(0).normal(size=(3, 30, 2))
    ours = matern(distances(asked, points)) @ solved(
        matern(distances(points, points)), targets, np.full(30, 0.1)
    )
    theirs = KernelRidge(alpha=0.1, kernel=Matern(3**0.5, nu=1.5)).fit(points, targets).predict(asked)
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_the_metric_finds_the_features_that_matter():
    clone = wl.learner("kernel").fit(run_of(wave, features=10))
    test = run_of(wave, features=10, seed=1)
    assert error(clone, test) < 0.1
    assert set(list(clone.explain(test, 0).importances)[:2]) == {"x1", "x2"}


def test_it_stands_noise_on_the_actions():
    assert error(wl.learner("kernel").fit(run_of(wave, noise=0.2)), run_of(wave, seed=1)) < 0.08


def test_far_from_every_case_it_says_so_and_keeps_to_the_experts_range():
    run = run_of(lambda x, y: x + y)
    player = wl.learner("kernel").fit(run).player()
    player.act(np.array([0.1, 0.2]))
    assert not player.explain().novel
    assert player.act(np.array([3.0, 3.0])) <= max(run.actions)
    assert player.explain().novel


def drive(steer, random):
    """The observations and steering from x = -2 to 2, past a disc of radius 0.5 at the origin."""
    x, y = -2.0, random.normal(0, 0.03)
    seen, done = [], []
    while x < 2:
        seen.append(np.array([x, y]))
        done.append(float(steer(seen[-1])))
        x, y = x + 0.1, y + 0.1 * done[-1] + random.normal(0, 0.003)
    return np.array(seen), done


def passing(side):
    return lambda seen: np.clip(4 * (0.8 * side * (seen[0] < 0.5) - seen[1]), -1, 1)


@pytest.mark.parametrize("spec", ["kernel", "auto"])
def test_round_an_obstacle_it_takes_one_way_and_samples_both(spec):
    random = np.random.default_rng(0)
    clone = wl.learner(spec).fit([wl.Run(*drive(passing(side), random)) for side in (1, -1) * 10])
    for samples in (False, True):
        paths = [drive(clone.player(sample=samples, seed=seed).act, random)[0] for seed in range(30)]
        arrived = [np.hypot(*path.T).min() > 0.5 and abs(path[-1, 1]) < 0.2 for path in paths]
        assert sum(arrived) >= (27 if samples else 30)
    assert 8 <= sum(path[20, 1] > 0 for path in paths) <= 22
