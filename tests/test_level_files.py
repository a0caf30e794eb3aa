"""Level files as people type them, saving them, and refusing bad ones."""

import os
import random
from contextlib import suppress
from dataclasses import replace

import pytest

from sim import api
from sim.edits import paint, resize
from sim.errors import InputError
from sim.formats.answers import parse_answer
from sim.formats.cassandra_reader import parse_cassandra
from sim.formats.diagram_reader import parse_diagram
from sim.formats.level_writer import level_text
from sim.formats.moving_ai import parse_map, parse_scenario
from sim.formats.text import tidy, write_whole
from sim.level import Sensor, Slip, Tile
from sim.library import examples, shipped
from tests.reference import random_level

CLEAN = "name: A\ndiscount: 0.9\nstep_reward: -0.04\nslip: 0.2\nmap: |\n  #..G\n  .#.P\n  S...\n"
COMMENTED = """# Week 3.
name: Mine   # after the name
slip:
  left: 0.1  # inside the slip
  right: 0.1
tiles:
  # about the ice
  i: {slip: 0.5}   # after the ice
# above the map
map: |  # on the map's line
    . i . G
    S . . P
# the end
"""


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "  \t\n    \n").encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace("0.", "0,").encode(),
        CLEAN.replace("discount", "Discount").replace("map", "MAP").encode(),
        CLEAN.replace("-0.04", "−4e-2").replace("0.2", "20%").replace("0.9", "9/10").encode(),
        CLEAN.replace("#..G", "# . . G").replace(".#.P", ". # . P").encode(),
        (CLEAN.split("map")[0] + "map:\n- '#..G'\n- .#.P  # the middle\n- S...\n").encode(),
    ],
)
def test_files_as_people_save_them(folder, data):
    (folder / "a.yaml").write_bytes(data)
    assert api.load("a.yaml").level.same_as(api.from_text(CLEAN).level)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        ("discount: 0.9\n", 1, "no `map`"),
        ("discuont: 0.9\nmap: SG\n", 1, "Did you mean 'discount'"),
        ("slip: 0\nmap: SG\nSlip: 0.1\n", 3, "repeated"),
        ("map: SG\ndiscount: 1.1\n", 2, "from 0 to 1"),
        ("map: SG\nstep_reward: 1,000\n", 2, "thousands"),
        ("map: SG\nsensor: {error: 0,1}\n", 2, "decimal comma"),
        ("map: SG\nstep_reward: .nan\n", 2, "must be a number"),
        ("map: SG\nslip: {left: 0.6, right: 0.6}\n", 2, "more than 1"),
        ("map: >\n  S.\n  .G\n", 1, "joins"),
        ("map:\n  S.\n  .G\n", 2, "joins"),
        ("map:\n- S.\n- #G\n", 3, "comment"),
        ("map:\n- S . #\n- . . G\n", 2, "comment"),
        ("map: |\n  S.G\n###\n", 3, "comment"),
        ("map:\n  ###\n  S.G\n", 2, "comment"),
        ("map: |\n  S..\n\n  .G\n", 4, "2 cells"),
        ("map: |\n  S. .G\n", 2, "spaces"),
        ("map: |\n  S.g\n", 2, "did you mean 'G'"),
        ("map: '##'\n", 1, "no open cell"),
        ("tiles:\n  t: {teleport: [0, 2]}\nmap: StG\n", 2, "open cell"),
        ("tiles:\n  t: {teleport: [5, 0]}\nmap: StG\n", 2, "off the map"),
        ("tiles:\n  w: {wind: {up: 1, left: 1}}\nmap: SwG\n", 2, "one direction"),
        ("tiles:\n  G: {wall: true}\nmap: SG\n", 2, "both"),
        ("map: |\n\tSG\n", 2, "tabs"),
        ("map: SG\nname: !!python/object/apply:os.mkdir [ran]\n", 2, "single value"),
        ("map: " + "[" * 50_000, 1, "nesting"),
        (
            "a: &a [x, x]\n"
            + "".join(f"k{i}: &a{i} [{'*a, ' * 30 if i == 0 else f'*a{i - 1}, ' * 30}]\n" for i in range(9)),
            5,
            "limits",
        ),
        ("map: [&r " + "." * 9000 + ", *r" * 9000 + "]", 1, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_levels_name_file_line_and_cause(cli, folder, text, line, cause):
    (folder / "bad.yaml").write_text(text)
    message = cli("solve bad.yaml", status=2)
    assert f"bad.yaml:{line}: " in message
    assert cause in message
    assert not (folder / "ran").exists()


def test_rows_and_columns_mixed_up(cli):
    assert "3 rows and 4 columns. The row comes first" in cli("solve classic-4x3 --goal 3,0", status=2)


def test_start_and_goal_are_moved(cli):
    found = cli("solve classic-4x3 --slip 0 --start 0,3 --goal 2,0")
    assert found["start_value"] == pytest.approx(0.8)


@pytest.mark.parametrize("seed", range(40))
def test_what_is_saved_loads_again(seed):
    original = api.from_text(random_level(seed)).level
    edited = replace(
        resize(original, 6, 7),
        name='#1: "a", {b} ∞ \\',
        about="yes",
        slip=Slip(1 / 3, 0.1, 0, 1e-7),
        sensor=Sensor("range", 0.2, 1.5),
        max_steps=5,
    )
    edited = paint(edited, [(5, 6)], Tile(reward=-1e-5, label="a, b: c?", wind=(1, 2), signal=(("no", 0.5),)), "'")
    for each in (original, edited, replace(edited, source="")):
        assert api.from_text(level_text(each)).level.same_as(each)


def test_saving_keeps_comments_and_layout():
    original = api.from_text(COMMENTED).level
    assert level_text(original) == COMMENTED
    edited = replace(
        paint(original, [(0, 0)], Tile(reward=2.0), "+"), name="Yours", discount=0.5, slip=Slip.sideways(0.4)
    )
    text = level_text(edited)
    assert api.from_text(text).level.same_as(edited)
    assert [line[line.index("#") :] for line in text.splitlines() if "#" in line] == [
        line[line.index("#") :] for line in COMMENTED.splitlines() if "#" in line
    ]
    assert "name: Yours   # after the name\n" in text
    assert "# above the map\nmap: |  # on the map's line\n    + i . G\n" in text


def test_a_failed_save_leaves_the_old_file_whole(folder, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (folder / "a.yaml").write_text(CLEAN)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space"):
        write_whole(folder / "a.yaml", "new")
    assert [path.read_text() for path in folder.iterdir()] == [CLEAN]


PARSERS = {
    "level": (COMMENTED, lambda text: api.from_text(text).pomdp),
    "tiles": (random_level(1), lambda text: api.from_text(level_text(api.from_text(text).level)).pomdp),
    "pomdp": (shipped()["tiger"].read_text(), lambda text: parse_cassandra(text, "")),
    "mdp": (shipped()["machine"].read_text(), lambda text: parse_cassandra(text, "")),
    "map": ("type octile\nheight 2\nwidth 3\nmap\n..@\nT..\n", lambda text: parse_map(text, "")),
    "scenario": ("version 1\n0\ta.map\t3\t2\t0\t0\t2\t1\t2.4\n", lambda text: parse_scenario(text, 1)),
    "diagram": (examples()["test-then-treat"].read_text(), lambda text: parse_diagram(text, "")),
    "answer": (
        "Title\n;0;1;2;3\n0;0,8;0,9;0,9;1\n1;0,7;;0,6;-1\n2;0,7;0,6;0,6;0,4\n",
        lambda text: parse_answer(text, api.from_text(CLEAN).level),
    ),
}


@pytest.mark.parametrize("kind", PARSERS)
def test_fuzzing_gives_a_result_or_a_message(kind):
    (sample, parse), pick, refused = PARSERS[kind], random.Random(kind), 0
    pieces = [
        *" \n\t:#*-,;|&[]{}'\"0129.e%/\0é²٣\ufeff",
        "1e999",
        "uniform",
        "identity",
        "reset",
        "start",
        "include",
        "T:",
        "&a",
        "*a",
        "99999999999",
        "---",
    ]
    assert parse(tidy(sample))
    for _ in range(1200):
        text = sample
        for _ in range(pick.randint(1, 3)):
            at, other = pick.randrange(len(text) + 1), pick.randrange(len(text) + 1)
            text = (
                text[:at]
                + pick.choice(["", pick.choice(pieces), text[other : other + 12]])
                + text[at + pick.choice([0, 1, 1, 6, 40]) :]
            )
        refused += 1
        with suppress(InputError):
            parse(tidy(text))
            refused -= 1
    assert 0 < refused < 1200
