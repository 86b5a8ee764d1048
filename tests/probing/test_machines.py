import numpy as np
import pytest

import watchlearn as wl
from watchlearn.probing.machines.states import States, Table, TooManyStatesError, spelling
from watchlearn.probing.machines.tree import Node

MESSAGES = list("abcdef")
INPUTS = {"message": MESSAGES}


def lock(code):
    """A server that opens at the end of a code, and begins again at any wrong message."""

    class Lock:
        place = 0

        def __call__(self, observation):
            self.place = (self.place + 1) * (observation["message"] == code[self.place])
            opens = self.place == len(code)
            self.place *= not opens
            return "open" if opens else "shut"

    return Lock


def played(expert, messages):
    act = expert()
    return wl.Run({"message": list(messages)}, [act({"message": each}) for each in messages])


def learner_of(truth, most):
    root = Node()

    def ask(choose):
        node, state, answers = root, 0, []
        while (symbol := choose(answers)) is not None:
            answers.append(truth.outputs[state][symbol])
            node, state = node.child(symbol, answers[-1]), truth.targets[state][symbol]

    return States(root, len(truth.targets[0]), ask, most), ask


def difference(first, second):
    """The shortest word that two machines answer differently, by a search of their pairs of states."""
    words = {(0, 0): ()}
    for one, other in (pairs := [(0, 0)]):
        for symbol, pair in enumerate(zip(first.targets[one], second.targets[other], strict=True)):
            word = (*words[one, other], symbol)
            if first.outputs[one][symbol] != second.outputs[other][symbol]:
                return word
            if pair not in words:
                words[pair] = word
                pairs.append(pair)
    return None


@pytest.mark.parametrize("seed", range(5))
def test_each_counterexample_adds_a_state_until_the_machine_is_true(seed):
    random = np.random.default_rng(seed)
    truth = Table((random.random((12, 3)) < 0.2).tolist(), random.integers(12, size=(12, 3)).tolist())
    states, ask = learner_of(truth, 12)
    sizes = []
    while word := difference(truth, table := states.machine()):
        assert len(table.targets) > max(sizes, default=0)
        sizes.append(len(table.targets))
        ask(spelling(word))
    assert len(table.targets) <= 12


def test_a_machine_of_too_many_states_is_given_up():
    states, ask = learner_of(Table([[each] for each in range(5)], [[1], [2], [3], [4], [0]]), 3)
    ask(spelling((0,) * 9))
    with pytest.raises(TooManyStatesError):
        states.machine()


def test_a_protocol_is_learned_by_asking_and_its_tests_take_each_transition():
    found = wl.probe(lock("cab"), inputs=INPUTS, steps=8_000)
    assert found.equivalent
    assert "machine(message" in found.clone.program
    assert found.clone.predict(played(lock("cab"), "ccabcab")) == ["shut"] * 6 + ["open"]
    assert {"".join(each["message"] for each in run.observations) for run in found.tests} >= {"cab"}


def test_a_log_shows_where_to_ask_but_only_the_expert_is_believed():
    expert = lock("fedcbaf")
    slipped = wl.Run({"message": MESSAGES}, ["shut"] * 5 + ["open"])
    found = wl.probe(expert, [slipped, played(expert, "fedcbaf")], steps=1_500)
    assert found.clone.predict(played(expert, "afedcbaf")) == ["shut"] * 7 + ["open"]
    assert found.clone.predict(slipped) == ["shut"] * 6
    assert not found.equivalent


def test_a_random_server_is_refused():
    random = np.random.default_rng(0)
    with pytest.raises(wl.InputError, match="is random"):
        wl.probe(lambda observation: str(random.choice(["a", "b"])), inputs=INPUTS)


def test_a_server_that_fails_is_named_with_its_message():
    with pytest.raises(wl.InputError, match=r"KeyError.*'message': 'f'") as error:
        wl.probe(lambda observation: dict.fromkeys("abcde", "ok")[observation["message"]], inputs=INPUTS)
    assert error.value.runs
