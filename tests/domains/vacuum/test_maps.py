import pytest

from watchlearn import InputError, vacuum
from watchlearn.domains.vacuum.maps import Map, Rectangle, Thing

FILE = """<simulationstate>
  <map dx="8" dy="6"/>
  <objects>
    <vacuum><x>1</x><y>1.5</y><angle>0</angle><shape><square dx="2" dy="2"/></shape></vacuum>
    <dirt><x>4.5</x><y>3</y><shape><square dx="1" dy="4"/></shape></dirt>
  </objects>
</simulationstate>
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_objects_are_rectangles_around_their_centres(tmp_path, encoding):
    (tmp_path / "map.xml").write_text(FILE, encoding, newline="\r\n")
    expected = Map(8, 6, Rectangle(0, 0.5, 2, 2.5), (Thing(Rectangle(4, 1, 5, 5), True),))
    assert vacuum.load_map(tmp_path / "map.xml") == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</objects>", "", "line 7"),
        ("1.5", "1,5", "y of object 1 is '1,5'"),
        ("1.5", "nan", "the limit is 1,000"),
        ("1.5", "0.5", "outside the map"),
        ("<angle>0", "<angle>45", "object 1 is turned"),
        ("dirt", "cat", "object 2 is a 'cat'"),
        ("dirt", "vacuum", "2 vacuums"),
        ("<x>4.5</x>", "", "object 2 has 0 <x>"),
        ('dx="8"', 'dx="-8"', "above 0"),
        pytest.param("<objects>", "<objects>" + " " * 1_000_000, "larger than", id="huge"),
    ],
)
def test_a_faulty_map_names_the_cause(tmp_path, old, new, cause):
    (tmp_path / "map.xml").write_text(FILE.replace(old, new))
    with pytest.raises(InputError, match=cause):
        vacuum.load_map(tmp_path / "map.xml")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*none\.xml"):
        vacuum.VacuumWorld(tmp_path / "none.xml")
