import pytest
from small_logs import column

import watchlearn as wl
from watchlearn.runs.run import steps_of

ROWS = [
    "2022-05-01 00:00:00,LEVEL,50.5,Good",
    "2022-05-01 00:00:10,PUMP,0,Good",
    "2022-05-01 00:00:20,LEVEL,48,Good",
    "2022-05-01 00:00:20,MODE,auto,Good",
    "2022-05-01 00:00:30,PUMP,1,Good",
    "2022-05-01 00:00:40,LEVEL,0,Bad",
    "2022-05-01 00:00:50,PUMP,0,Good",
]
BY_TAG = sorted(ROWS, key=lambda row: row.split(",")[1])


def export(rows, header="DateTime,TagName,Value,Quality"):
    return "\n".join([header, *rows])


@pytest.mark.parametrize("rows", [ROWS, ROWS[::-1], BY_TAG])
def test_each_tag_holds_its_last_value(read, rows):
    run = read(export(rows), action="PUMP")
    assert run.actions == [0, 0, 1, 1, 0]
    assert column(run, "LEVEL") == [50.5, 48, 48, None, None]
    assert column(run, "MODE") == [None, "auto", "auto", "auto", "auto"]
    assert (run.times % 86400).tolist() == [10, 20, 30, 40, 50]


def test_other_columns_are_named_and_remembered(read):
    text = export(ROWS, "Zeit,Name,Wert,Quality")
    run = read(text, action="PUMP", long="Name,Wert")
    assert read(text, **steps_of(run).reading).observations == run.observations


def test_no_value_is_held_from_one_run_to_the_next(save):
    text = "run,time,tag,value\n1,0,a,5\n1,0,action,go\n2,0,action,stop\n2,1,a,6\n"
    assert [column(run, "a") for run in wl.read(save(text), header=1)] == [[5], [None, 6]]


def test_the_request_for_an_action_lists_the_tags(read):
    with pytest.raises(wl.InputError, match="'LEVEL', 'PUMP', 'MODE'"):
        read(export(ROWS))
