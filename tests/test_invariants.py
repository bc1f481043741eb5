"""Whatever a valid ledger says, without overrides or corrections."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

import kajiya
from campaigns import NVS, make

COLUMNS = ["Day", "Who", "Action", "Item", "With", "Detail", "Amount", "Total"]
GEAR = "Owner | Item | Slot\n" + "\n".join(
    f"{who} | Katana | Main\n{who} | Dou | Chest" for who in ("Aiko", "Jiro")
)
CHARACTERS = "Name | Money\nAiko | 2000\nJiro | 2000"
people = st.sampled_from(["Aiko", "Jiro"])
items = st.sampled_from(["Katana", "Dou"])
nothing = st.none()


def action(name, item=items, other=nothing, detail=nothing, amount=nothing, total=nothing):
    return st.tuples(people, st.just(name), item, other, detail, amount, total)


FORGE = st.just("Forge")
GIFTS = action("give", other=people) | action("give", nothing, people, total=st.integers(1, 3000))
ROWS = st.one_of(
    GIFTS,
    action("wear", amount=st.integers(0, 150)),
    action("clash", detail=st.just("Ultimate"), amount=st.integers(1, 60)),
    action("pierce", st.just("Dou"), detail=st.just("Katana"), amount=st.integers(1, 9)),
    action("repair", other=FORGE, amount=nothing | st.integers(1, 200)),
    action(
        "refine",
        st.just("Katana"),
        FORGE,
        st.sampled_from(["AtP", "Mas", "LiE"]),
        st.sampled_from([1, 2, 15, 70]),
    ),
    action(
        "refine",
        st.just("Dou"),
        FORGE,
        st.sampled_from(["AR", "DEF", "LiE"]),
        st.sampled_from([1, 12, 15, 110]),
    ),
)


def valid_campaign(folder, rows):
    """The rows, a week apart, less those that Kajiya objects to."""
    rows = [[7 * day, *row] for day, row in enumerate(rows)]
    while True:
        result = make(folder, NVS, gear=GEAR, characters=CHARACTERS, ledger=[COLUMNS, *rows])
        bad = {int(problem.cell[1:]) - 2 for problem in result.problems if problem.severity == "error"}
        if not bad:
            return result
        rows = [row for place, row in enumerate(rows) if place not in bad]


@settings(max_examples=15)
@given(rows=st.lists(ROWS, min_size=20, max_size=40), day=st.integers(0, 300))
def test_no_cap_is_passed_and_nothing_goes_negative(folders, rows, day):
    result = valid_campaign(next(folders), rows)
    for state in (kajiya.show(result.path, day=day), kajiya.show(result.path, day=9999)):
        gear = [piece for character in state["characters"] for piece in character["gear"]]
        assert sum(piece["qty"] for piece in gear) == 4
        assert all(Fraction(character["money"]) >= 0 for character in state["characters"])
        for piece in gear:
            assert 0 <= piece["lie"] <= piece["max_lie"]
            if piece["item"] == "Katana":
                assert piece["atp"] <= 40 and piece["max_lie"] <= 200 and piece["mas"] >= 0
            else:
                assert (
                    piece["ar"] <= 45
                    and piece["max_lie"] <= 360
                    and 0 <= piece["def"] <= piece["max_def"] <= 36
                )


@settings(max_examples=10)
@given(rows=st.lists(GIFTS, min_size=5, max_size=20))
def test_giving_creates_no_money(folders, rows):
    result = valid_campaign(next(folders), rows)
    assert Fraction(result.money("Aiko")) + Fraction(result.money("Jiro")) == 4000
