import pytest

import watchlearn as wl

TRACES = "4 3\n1 3 0 2 1\n1 0\n0 1 2\n1 2 1 1\n"
FORMS = {
    "log.dat": TRACES,
    "train.a": TRACES.replace(" ", "\t").replace("\n", " \r\n\r\n"),
    "log.txt": TRACES.encode("utf-16"),
    "pautomac.train": "4 3\n3 0 2 1\n0\n1 2\n2 1 1\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_a_trace_is_a_run_and_a_symbol_an_action(save, name):
    runs = wl.read(save(FORMS[name], name))
    assert [run.actions for run in runs] == [[0, 2, 1], [2], [1, 1]]
    assert runs[0].features == ()


def test_traces_can_be_chosen_by_label(save):
    assert [run.actions for run in wl.read(save(TRACES, "log.dat"), where="label=0")] == [[2]]


def test_a_symbols_attributes_and_data_are_seen_only_after_it(read):
    run = read("1 2:2\n1 2 get:1.5,2/ok put:3,4/full\n", "log.dat")
    assert run.actions == ["get", "put"]
    assert run.observations[1] == {"attribute.1": 1.5, "attribute.2": 2, "data": "ok"}


def test_a_trace_of_the_wrong_length_is_refused(read):
    with pytest.raises(wl.InputError, match=r"log\.dat, line 5: an Abbadingo trace is a label, a length"):
        read(TRACES[:-3], "log.dat")


def test_a_table_of_two_columns_is_no_file_of_traces(read):
    assert read("2 1\n1 0\n1 0\n", "log.dat").actions == [1, 0, 0]
