import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

import watchlearn as wl
from watchlearn.learners.neighbours.parameters import best_adaptation
from watchlearn.models.numbers.local import spline_at_zero


def runs_of(law, count=4, steps=100, features=2, seed=0, **options):
    seen = np.random.default_rng(seed).uniform(-1, 1, (count, steps, features))
    return [wl.Run(rows, [law(*row) for row in rows], **options) for rows in seen]


def answer(spec, runs, *observation):
    return wl.learner(spec).fit(runs).player().act(np.array(observation, float))


def mean_error(spec, law, **options):
    clone, (run,) = wl.learner(spec).fit(runs_of(law, **options)), runs_of(law, 1, seed=1, **options)
    return np.abs(np.subtract(clone.predict(run), run.actions)).mean()


def test_the_spline_is_scipys():
    points, values = np.random.default_rng(0).normal(size=(2, 20, 3))
    radius = np.linalg.norm(points, axis=1).max()
    spline = RBFInterpolator(points, values, kernel="linear", degree=1, smoothing=1e-3 * radius)
    np.testing.assert_allclose(spline_at_zero(points, values, np.ones(20)), spline([[0, 0, 0]])[0], atol=1e-4)


@pytest.mark.parametrize(("method", "expected"), [("nearest", 2.5), ("mean", 3.5), ("linear", 2.9)])
def test_each_method_on_a_line(method, expected):
    run = wl.Run([[0], [1], [2], [3], [4], [9]], [1.5, 2.5, 3.5, 4.5, 5.5, 10.5])
    found = answer(f"reactive:adapt={method}", run, 1.4)
    assert found == pytest.approx(expected, abs=0.25 if method == "mean" else 1e-4)


def test_a_fit_gives_a_stored_case_its_own_answer():
    (run,) = runs_of(lambda x, y: np.sin(9 * x) * y, 1)
    np.testing.assert_allclose(
        wl.learner("reactive:adapt=linear").fit(run).predict(run), run.actions, atol=0.01
    )


@pytest.mark.parametrize("spec", ["reactive:adapt=mean", "reactive:adapt=linear", "auto:budget=0"])
def test_parameters_come_only_from_cases_with_the_name_and_only_a_law_leaves_their_range(spec):
    def law(x, y):
        return wl.Action("dash", {"power": 50 + 10 * y}) if x > 0 else wl.Action("turn", {"moment": y})

    runs = runs_of(law)
    most = max(action.parameters.get("power", 0) for run in runs for action in run.actions)
    assert answer(spec, runs, 0.05, 0.5).parameters == pytest.approx({"power": 55}, abs=1)
    assert answer(spec, runs, -0.05, 0.5).parameters == pytest.approx({"moment": 0.5}, abs=0.1)
    beyond = answer(spec, runs, 0.5, 1.3).parameters["power"]
    assert beyond == pytest.approx(63) if spec.startswith("auto") else 58 < beyond <= most


@pytest.mark.parametrize("method", ["mean", "linear"])
@pytest.mark.parametrize(
    ("kind", "angles", "expected"),
    [
        ("angle", [354, 358, 6, 10], 2),
        ("angle", [170, 174, -178, -174], 178),
        ("angle", [-20, -10, 10, 20], 0),
        ("radians", [2.9, 3.0, 3.2 - 2 * np.pi, 3.3 - 2 * np.pi], 3.1),
    ],
)
def test_angles_go_the_short_way_round(method, kind, angles, expected):
    actions = [wl.Action("face", {"heading": angle}) for angle in angles]
    run = wl.Run([[-2], [-1], [1], [2]], actions, kinds={"heading": kind})
    found = answer(f"reactive:adapt={method}", run, 0).parameters["heading"]
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("spec", ["reactive:adapt=mean", "reactive:adapt=linear", "auto:budget=0"])
def test_a_parameter_with_a_few_values_gets_one_of_them(spec):
    def law(x, y):
        return 0.5 if x > y else -0.5

    assert set(wl.learner(spec).fit(runs_of(law)).predict(runs_of(law, 1, seed=1)[0])) == {-0.5, 0.5}


@pytest.mark.parametrize("spec", ["reactive:adapt=linear", "auto:budget=0"])
def test_a_fit_does_without_numbers_that_are_missing_or_constant(spec):
    seen = [{"x": x / 10, "gappy": None if x % 3 else x % 7, "same": 0.1} for x in range(60)]
    player = wl.learner(spec).fit(wl.Run(seen, [2.01 * each["x"] for each in seen])).player()
    for gappy in (None, 3):
        assert player.act({"x": 2.55, "gappy": gappy, "same": 0.1}) == pytest.approx(2.01 * 2.55, abs=1e-3)


@pytest.mark.parametrize(
    ("nearest", "mean", "linear", "best"),
    [
        ([0.8] * 9, [1] * 9, [1] * 9, "linear"),
        ([0.4] * 9, [0.7] * 9, [1] * 9, "nearest"),
        ([1] * 9, [0.7] * 9, [1] * 9, "mean"),
        ([1] * 9, [1] * 9, [50] + [1] * 8, "linear"),  # one unlucky step
        ([1, 1, 0] * 8, [9] * 24, [0, 0, 9] * 8, "linear"),  # worse at jumps, but better at most steps
        ([], [], [], "nearest"),
    ],
)
def test_the_fit_is_kept_unless_it_is_clearly_beaten(nearest, mean, linear, best):
    assert best_adaptation({"nearest": nearest, "mean": mean, "linear": linear}) == best


@pytest.mark.parametrize("spec", ["reactive", "auto:budget=0"])
def test_validation_finds_the_fit_for_a_smooth_law(spec):
    def law(x, y):
        return np.array([x - 2 * y, x * y])

    assert mean_error(spec, law) < mean_error("reactive:adapt=nearest", law) / 5


def test_auto_ignores_numbers_that_do_not_matter():
    def law(x, y, *noise):
        return x * y

    assert mean_error("auto:budget=0", law, features=12) < 0.02


def test_auto_finds_what_a_number_remembers_and_keeps_it_in_the_file(tmp_path):
    seen = np.random.default_rng(0).uniform(-1, 1, (5, 200, 2))
    *runs, new = (wl.Run(rows, np.append([0, 0], 3 * rows[:-2, 0])) for rows in seen)
    clone = wl.learner("auto").fit(runs)
    clone.save(tmp_path / "clone.wl")
    assert np.abs(np.subtract(clone.predict(new), new.actions))[2:].mean() < 0.02
    assert wl.load(tmp_path / "clone.wl").predict(new) == clone.predict(new)


def test_evaluation_reports_the_error_of_angles_the_short_way_round():
    def run(heading):
        return wl.Run([[0], [1]], [wl.Action("face", {"heading": heading})] * 2, kinds={"heading": "angle"})

    result = wl.evaluate([run(350)], ["reactive"], test=[run(5)]).results[0]
    assert result.parameter_error == {"heading": pytest.approx(15)}


def two_modes(x, y):
    return float(np.sign(y)) if abs(x) > 0.3 else -3 * x - y


def test_a_law_gives_way_to_cases_that_go_against_it():
    (near,) = runs_of(lambda x, y: -3 * x - y, 1)
    clone = wl.learner("auto").fit(near)
    assert clone.program is not None
    far = wl.Run([[2 + step / 20, 0.5] for step in range(20)], [1.0] * 20)
    assert clone.with_runs([far]).player().act(np.array([2.5, 0.5])) == pytest.approx(1)


def test_auto_is_exact_where_cases_crowd_round_a_set_point():
    def runs(seed):
        firsts = np.random.default_rng(seed).uniform(-1, 1, (6, 2))
        turns = [0.93**step * np.exp(0.7j * step) for step in range(100)]
        paths = [[complex(*first) * turn for turn in turns] for first in firsts]
        return [wl.Run([[z.real, z.imag] for z in p], [two_modes(z.real, z.imag) for z in p]) for p in paths]

    clone, run = wl.learner("auto").fit(runs(0)), runs(1)[0]
    np.testing.assert_allclose(clone.predict(run)[50:], run.actions[50:], atol=1e-5)


def test_auto_explains_a_number_by_the_cases_near_it():
    player = wl.learner("auto:budget=0").fit(runs_of(lambda x, y: x + y)).player()
    player.act(np.array([0.4, 0.3]))
    explanation = player.explain()
    assert explanation.voters < 100
    assert [case.action for case in explanation.cases[:3]] == pytest.approx([0.7] * 3, abs=0.2)


@pytest.mark.parametrize("bad", [np.inf, -1e30, 999_999.0])
def test_a_fit_is_spoiled_neither_by_one_bad_reading_nor_by_a_large_offset(bad):
    def run(seed):
        counter, level = np.random.default_rng(seed).uniform(0, 50, (2, 300))
        return {"counter": 3e9 + counter, "level": level}, counter - 2 * level

    seen, numbers = run(0)
    seen["level"][7] = bad
    clone = wl.learner("reactive:adapt=linear").fit(wl.Run(seen, numbers))
    seen, numbers = run(1)
    assert np.median(np.abs(clone.predict(wl.Run(seen, numbers)) - numbers)) < 0.01


def test_levels_that_are_held_are_repeated():
    random = np.random.default_rng(0)
    levels = np.repeat(random.choice([0.5, 30.5, 45.5, 90.5], 10), 40).tolist()
    run = wl.Run(np.cumsum(random.normal(size=(400, 2)), axis=0), levels)
    auto, repeat, *_ = wl.evaluate([run], ["auto:budget=0.2", "repeat"]).results
    assert max(auto.parameter_error.values()) <= 1.3 * max(repeat.parameter_error.values())
