import pytest

from campaigns import NVS, pick

HEADER = "Who | Action | Item | Detail | Amount | With\n"


def ledger(*rows):
    return HEADER + "\n".join(f"Aiko | {row}" for row in rows)


@pytest.mark.parametrize(
    ("item", "losses"), [("Katana", (1, 2, 3)), ("Sunfire", (1, 1, 2)), ("Fate", (0, 1, 1))]
)
def test_wear_by_class(campaign, item, losses):
    for met, loss in zip(("", "Enchanted", "Fate"), losses, strict=True):
        piece = campaign(
            gear=f"Owner | Item\nAiko | {item}", ledger=ledger(f"clash | {item} | {met} | 5")
        ).piece(item)
        assert piece["max_lie"] - piece["lie"] == 5 * loss


def test_a_clash_with_a_character_wears_both(campaign):
    result = campaign(
        gear="Owner | Item | Slot\nAiko | Katana | Main\nJiro | Sunfire | Main",
        ledger=ledger("clash | Main | Sunfire | 4 | Jiro"),
    )
    assert (result.piece("Katana")["lie"], result.piece("Sunfire", "Jiro")["lie"]) == (92, 206)


@pytest.mark.parametrize(
    ("row", "left"),
    [("Katana", (118, 8)), ("Sunfire | 2", (114, 10)), ("5 | 3", (114, 0)), ("Club | | Bandit", (118, 4))],
)
def test_a_pierce_is_a_clash_and_one_more_lie_and_the_pp_in_def(campaign, row, left):
    assert pick(campaign(ledger=ledger(f"pierce | Chest | {row}")).piece("Dou"), "lie def") == left


def test_a_pierce_without_a_pp_says_so(campaign):
    result = campaign(ledger=ledger("pierce | Dou | Enchanted"))
    assert pick(result.piece("Dou"), "lie def") == (117, 12)
    assert "The PP is not known" in result.warnings[0]


@pytest.mark.parametrize(
    ("left", "by_percent", "by_points"),
    [
        (90, "Great", "Great"),
        (89, "Good", "Great"),
        (60, "Good", "Good"),
        (49, "Fair", "Fair"),
        (29, "Poor", "Fair"),
        (24, "Poor", "Poor"),
    ],
)
def test_condition(campaign, left, by_percent, by_points):
    gear = f"Owner | Item | LiE\nAiko | Dou | {left}"
    assert campaign(gear=gear).piece("Dou")["condition"] == by_percent
    assert campaign(gear=gear, settings={"Condition by": "points"}).piece("Dou")["condition"] == by_points


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], ("at limit", True, "Main")),
        (["break roll | Katana | won"], ("at limit", False, "Main")),
        (["break roll | Katana | won", "clash | Katana"], ("at limit", True, "Main")),
        (["break roll | Katana | lost"], ("doomed", False, "Main")),
        (["break roll | Katana | lost", "clash | Katana"], ("broken", False, None)),
        (["break roll | Katana | lost", "wear | Katana | | 0"], ("broken", False, None)),
    ],
)
def test_the_break_roll(campaign, rows, expected):
    piece = campaign(ledger=ledger("wear | Katana | | 130", *rows)).piece("Katana")
    assert pick(piece, "lie status roll_due slot") == (0, *expected)


def test_a_break_roll_is_made_only_at_the_limit(campaign):
    assert campaign(ledger=ledger("break roll | Katana | won")).errors == [
        "Ledger!C2: A break roll is made only at the limit, and Katana has LiE 100 left. Remove this row."
    ]


def test_break_at_zero(campaign):
    result = campaign(ledger=ledger("wear | Katana | | 100"), settings={"Break at zero": "yes"})
    assert pick(result.piece("Katana"), "status slot") == ("broken", None)


def test_a_broken_piece_cannot_be_equipped(campaign):
    assert campaign(ledger=ledger("break | Katana", "equip | Katana")).errors == [
        "Ledger!C3: Katana is broken. Have it repaired before it is equipped."
    ]


@pytest.mark.parametrize(("lost", "shown", "real"), [(0, 100, 150), (30, 70, 120), (120, 1, 30), (150, 0, 0)])
def test_for_a_lower_belt_a_piece_acts_as_its_base(campaign, lost, shown, real):
    result = campaign(
        gear="Owner | Item | Slot\nAiko | Moonwake | Main",
        ledger=f"Day | Who | Action | Item | Detail | Amount\n1 | Aiko | wear | Main | | {lost}\n2 | Aiko | set | | Belt | Blue",
    )
    assert pick(result.piece("Moonwake", day=1), "atp lie max_lie pp class") == (20, shown, 100, 4, "Basic")
    assert pick(result.piece("Moonwake"), "atp lie max_lie pp class") == (30, real, 150, 3, "Enchanted")


def test_a_piece_held_back_by_a_belt_wears_as_its_base(campaign):
    result = campaign(gear="Owner | Item\nAiko | Moonwake", ledger=ledger("clash | Moonwake | Enchanted | 5"))
    assert result.piece("Moonwake")["lie"] == 90


def test_the_order_of_belts_is_a_setting(campaign):
    result = campaign(gear="Owner | Item\nAiko | Moonwake", settings={"Belts": "White, Blue, Green"})
    assert result.piece("Moonwake")["atp"] == 30


def test_an_attachment_protects_only_with_its_helmet(campaign):
    gear = NVS["gear"].rstrip() + "\nAiko | Menpo | Faceplate"
    bare, helmed = campaign(gear=gear), campaign(gear=gear + "\nAiko | Kabuto | Helmet")
    assert bare.warnings == ["Gear!B5: Aiko's Menpo gives no protection while no Helmet is worn."]
    assert [result.odds("Bandit", "Aiko", at="Faceplate")["damage"] for result in (bare, helmed)] == [14, 4]


def test_gear_rows_give_what_is_left_and_refined_maxima(campaign):
    result = campaign(
        gear="Owner | Item | LiE | Max LiE | DEF | Max DEF | AR\nAiko | Dou | 130 | 200 | 3 | 20 | 25"
    )
    assert pick(result.piece("Dou"), "lie max_lie def max_def ar") == (130, 200, 3, 20, 25)
    assert campaign(gear="Owner | Item | LiE\nAiko | Dou | 130").errors == [
        "Gear!C2: Dou's full LiE is 120, so it cannot have 130 left. If it was refined, give its Max LiE too."
    ]
