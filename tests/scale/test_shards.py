import json

import numpy as np
import pytest

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.formats.write import write_table
from watchlearn.scale.shards.encoding import Spread
from watchlearn.similarity.scale import range_of, training_range


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        yield cluster.scheduler_address


def assert_as_on_one_machine(folder, spec, queries, scheduler, **reading):
    clone = wl.learner(spec).fit(wl.read(folder, **reading))
    sharded = wl.predict_sharded(folder, spec, queries, scheduler=scheduler, **reading)
    assert sharded == [clone.predict(query) for query in queries]


@pytest.mark.parametrize(
    "spec", ["reactive", "reactive:ties=all", "tb", "tb:neighbours=3,ties=all", "k-ordered:k=3", "ordered"]
)
def test_ties_between_shards_fall_as_on_one_machine(spec, scheduler, tmp_path):
    """Short, random runs tie all the time. Some have weights, and the last one is taught."""

    def run(steps, **more):
        return wl.Run({"wall": dice.choice(["near", "far"], steps)}, dice.choice(list("abc"), steps), **more)

    dice = np.random.default_rng(0)
    for day in range(4):
        write_table([run(n, weights=dice.integers(3, size=n)) for n in (1, 2, 3, 9)], tmp_path / f"{day}.csv")
    write_table([run(2, labels=["d", "a"])], tmp_path / "lesson.csv")
    assert_as_on_one_machine(tmp_path, spec, [run(6) for _ in range(40)], scheduler)


def test_shards_share_ranges_and_categories_that_none_has_alone(scheduler, tmp_path):
    def run(scale, gears, actions):
        seen = {"speed": dice.random(200) * scale, "heat": dice.random(200), "gear": dice.choice(gears, 200)}
        seen["heat"][7] = 1e6
        return wl.Run(seen, dice.choice(actions, 200))

    dice = np.random.default_rng(0)
    write_table([run(1, ["low", "mid"], ["a", "b"])], tmp_path / "1.csv")
    write_table([run(3, ["top", "mid"], ["c", "b"])], tmp_path / "2.csv")
    queries = [run(2, ["low", "top", "new"], ["a", "c", "z"])]
    assert_as_on_one_machine(tmp_path, "weighted", queries, scheduler, keep="heat")


def test_object_sets_and_parameters(scheduler, tmp_path):
    def step(reach, kinds):
        def some():
            return {"distance": dice.random() * reach, "direction": int(dice.integers(360))}

        seen = {kind: [some() for _ in range(dice.integers(3))] for kind in kinds}
        return json.dumps({"observation": seen, "action": dice.random(2).tolist()})

    dice = np.random.default_rng(0)
    (tmp_path / "logs").mkdir()
    for name, *how in [("logs/1", 5, ["ball"]), ("logs/2", 50, ["goal", "ball"]), ("new", 9, ["ball"])]:
        (tmp_path / f"{name}.jsonl").write_text("\n".join(step(*how) for _ in range(60)))
    queries, spec = wl.read(tmp_path / "new.jsonl"), "reactive:distance=plane,adapt=nearest"
    (sharded,) = wl.predict_sharded(tmp_path / "logs", spec, queries, scheduler=scheduler)
    assert np.array_equal(sharded, wl.learner(spec).fit(wl.read(tmp_path / "logs")).predict(queries[0]))
    with pytest.raises(wl.InputError, match="adapt=nearest"):
        wl.predict_sharded(tmp_path / "logs", "reactive", queries, scheduler=scheduler)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("x,action\nlow,a\ntop,b\n", "read 'x' as 'category', 'number'"),
        ("y,action\n5,a\n2,b\n", "Only some workers' logs have the features 'x', 'y'"),
        ("x,action\n5,0.5\n2,0.25\n", "the action in different forms"),
        ("x,action\n5,a\n2,b,c\n", r"2\.csv, line 3"),
    ],
)
def test_logs_that_workers_read_differently_are_refused(second, message, scheduler, tmp_path):
    (tmp_path / "1.csv").write_text("x,action\n5,a\n2,b\n")
    (tmp_path / "2.csv").write_text(second)
    with pytest.raises(wl.InputError, match=message):
        wl.predict_sharded(tmp_path, "reactive", wl.Run([{"x": 1}], ["a"]), scheduler=scheduler)


def test_a_label_that_workers_spell_differently_is_one_label(scheduler, tmp_path):
    (tmp_path / "1.csv").write_text("gear,x,action\nlow,1,brake\ntop,5,coast\n")
    (tmp_path / "2.csv").write_text("gear,x,action\nLOW,9,Coast\nTOP,7,Brake\n")
    query = wl.Run([{"gear": "low", "x": 9}, {"gear": "top", "x": 7}], ["coast", "brake"])
    assert wl.predict_sharded(tmp_path, "reactive", query, scheduler=scheduler) == [["coast", "brake"]]


def test_one_workers_whole_numbers_do_not_round_anothers(scheduler, tmp_path):
    (tmp_path / "1.csv").write_text("x,action\n5,10\n2,20\n")
    (tmp_path / "2.csv").write_text("x,action\n9,12.5\n7,31.5\n")
    query = wl.Run([{"x": 9}, {"x": 5}], [0.5, 0.5])
    assert_as_on_one_machine(tmp_path, "reactive:adapt=nearest", [query], scheduler, number="action")


@pytest.mark.parametrize("spec", ["auto", "edit", "tree", "reactive:select=true", "tb:distance=ranked"])
def test_a_learner_that_needs_all_cases_at_once_is_refused(spec):
    with pytest.raises(wl.InputError, match="cannot be sharded"):
        wl.predict_sharded("logs", spec, vacuum.record("zigzag", runs=1, steps=2), scheduler="never used")


@pytest.mark.parametrize("seed", range(8))
def test_the_range_of_values_in_parts_is_that_of_the_whole(seed):
    def ask(function, lists, *arguments):
        return [function(part, *arguments) for part in lists[0]]

    dice = np.random.default_rng(seed)
    parts = [np.sort(dice.standard_cauchy(size).round(seed - 3) ** 3) for size in (0, 3, 400, 9000)]
    whole, spread = np.sort(np.concatenate(parts)), Spread(ask, parts)
    assert [spread[place] for place in (0, 1, 4000, 9402)] == whole[[0, 1, 4000, 9402]].tolist()
    assert range_of(spread) == training_range(whole)
