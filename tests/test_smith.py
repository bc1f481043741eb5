import pytest

from campaigns import pick

WORN = "Owner | Item | Slot | LiE | DEF\nAiko | Katana | Main | 55\nAiko | Dou | Chest | 110 | 4"


def ledger(*rows):
    return "Day | Who | Action | Item | With | Detail | Amount | Total | Days\n" + "\n".join(rows)


def test_a_repair_is_paid_when_left_and_takes_effect_when_ready(campaign):
    result = campaign(gear=WORN, ledger=ledger("10 | Aiko | repair | Katana | Forge"))
    assert result.money() == "955"
    assert pick(result.piece("Katana", day=12), "lie slot ready") == (55, None, 13)
    assert pick(result.piece("Katana", day=13), "lie slot ready jobs") == (100, "Main", None, [])


@pytest.mark.parametrize(
    ("cells", "left", "money"),
    [
        ("| |", (120, 12), "964"),
        ("| 13 |", (120, 7), "974"),
        ("| 500 |", (120, 12), "964"),
        ("DEF | |", (110, 12), "984"),
        ("LiE | 4 |", (114, 4), "992"),
        ("| budget | 15", (117, 4), "986"),
        ("| budget | 900", (120, 12), "964"),
        ("| | 5", (120, 12), "995"),
    ],
)
def test_repair_in_full_in_part_and_to_a_budget(campaign, cells, left, money):
    result = campaign(
        gear=WORN, settings={"Repair price": 2}, ledger=ledger(f"1 | Aiko | repair | Dou | Forge | {cells}")
    )
    assert (pick(result.piece("Dou", day=9), "lie def"), result.money()) == (left, money)


def test_a_shop_has_its_own_rates(campaign):
    result = campaign(
        gear=WORN,
        shops="Name | Repair price | Repair speed | Refine price | Refine price per point | Refine days\nForge | 0.5 | 10 | 40 | 3 | 2",
        ledger=ledger("1 | Aiko | repair | Katana | Forge", "1 | Aiko | refine | Katana | Forge | AtP | 5"),
    )
    assert result.money() == "922"  # 22.5 rounds up to 23, then 40 + 15
    assert [job["ready"] for job in result.piece("Katana")["jobs"]] == [6, 8]


@pytest.mark.parametrize(("resources", "ready"), [("low", 26), ("medium", 15), ("high", 12)])
def test_a_towns_resources_change_only_refining(campaign, resources, ready):
    result = campaign(
        gear=WORN,
        shops=f"Name | Resources\nForge | {resources}",
        ledger=ledger("1 | Aiko | refine | Katana | Forge | AtP | 5", "1 | Aiko | repair | Dou | Forge"),
    )
    assert (result.piece("Katana")["ready"], result.piece("Dou")["ready"]) == (ready, 2)


def test_the_cap_counts_jobs_still_at_the_smith(campaign):
    result = campaign(
        ledger=ledger(
            "1 | Aiko | refine | Katana | Forge | AtP | 15", "2 | Aiko | refine | Katana | Forge | AtP | 10"
        )
    )
    assert result.errors == ["Ledger!G3: Katana's AtP can reach 40 (twice 20); this makes 45."]


@pytest.mark.parametrize(
    ("jobs", "settings", "message"),
    [
        (["Katana | Forge | Vel | 2"], {}, "Katana's Vel is 1 and cannot go below 0; this makes -1."),
        (["Dou | Forge | AR | 16"], {}, "One job adds at most 15 to Dou's AR; this adds 16."),
        (
            ["Dou | Forge | AR | 15"] * 2 + ["Dou | Forge | AR | 1"],
            {},
            "Dou's AR can reach 45 (three times 15); this makes 46.",
        ),
        (["Dou | Forge | AR | 15"] * 2, {"Armor cap": 2}, "Dou's AR can reach 30 (twice 15); this makes 45."),
        (
            ["Katana | Forge | LiE | 51"],
            {"Weapon cap": 1.5},
            "Katana's LiE can reach 150 (1.5 times 100); this makes 151.",
        ),
        (
            ["Katana | Forge | AtP | 1"] * 2,
            {"Refinements per attribute": 1},
            "Katana's AtP can take 1 refinement, and has had them. Refine another attribute.",
        ),
        (["Katana | Forge | AR | 1"], {}, 'Katana has no "AR" to refine. Use AtP, Mas, Vel, CoA or LiE.'),
        (["Katana | Forge | AtP | -1"], {}, "Type by how much AtP improves: 1 or more."),
    ],
)
def test_limits_of_refinement(campaign, jobs, settings, message):
    [error] = campaign(
        settings=settings, ledger=ledger(*(f"1 | Aiko | refine | {job}" for job in jobs))
    ).errors
    assert error.split(": ", 1)[1] == message


def test_refinements_take_effect_and_two_make_the_grade(campaign):
    result = campaign(
        gear=WORN,
        ledger=ledger(
            "1 | Aiko | refine | Katana | Forge | Mass | -1",
            "1 | Aiko | refine | Katana | Forge | CoA | 1",
            "1 | Aiko | refine | Katana | Forge | LiE | 20 | | 1",
            "1 | Aiko | refine | Dou | Forge | DEF | 6",
        ),
    )
    assert pick(result.piece("Katana", day=15), "pp grade value") == (3, "Standard", "120")
    assert pick(result.piece("Katana", day=30), "pp pierce grade value lie max_lie") == (
        2,
        "2/3",
        "Refined",
        "320",
        75,
        120,
    )
    assert pick(result.piece("Dou", day=15), "def max_def") == (10, 18)
    assert result.character("Aiko", 30)["weight"] == "3"


def test_the_refined_bonus_is_a_setting(campaign):
    result = campaign(settings={"Refined bonus": 50}, gear="Owner | Item | Refinements\nAiko | Katana | 2")
    assert result.piece("Katana")["value"] == "170"


@pytest.mark.parametrize(
    "row", ["clash | Katana", "sell | Katana | Forge", "give | Katana | Jiro", "equip | Katana"]
)
def test_a_piece_at_the_smith_cannot_be_used_sold_or_given(campaign, row):
    result = campaign(gear=WORN, ledger=ledger("1 | Aiko | repair | Katana | Forge", f"3 | Aiko | {row}"))
    assert result.errors == [
        "Ledger!D3: Katana is at Forge until day 4. Move this row to that day or later, or shorten the job's Days."
    ]


def test_work_due_on_a_day_is_finished_before_its_rows(campaign):
    result = campaign(
        gear=WORN, ledger=ledger("1 | Aiko | repair | Katana | Forge", "4 | Aiko | clash | Main")
    )
    assert result.piece("Katana")["lie"] == 99


def test_a_piece_returns_to_its_slot_only_if_that_is_free(campaign):
    result = campaign(
        gear=WORN,
        ledger=ledger(
            "1 | Aiko | repair | Katana | Forge", "2 | Aiko | gain | Club", "2 | Aiko | equip | Club"
        ),
    )
    assert (result.piece("Katana", day=9)["slot"], result.piece("Club", day=9)["slot"]) == (None, "Main")


def test_same_day_work_leaves_a_piece_in_its_slot(campaign):
    result = campaign(gear=WORN, ledger=ledger("1 | Aiko | repair | Katana | Forge | | | | 0"))
    assert pick(result.piece("Katana"), "lie slot ready") == (100, "Main", None)


@pytest.mark.parametrize(
    "ruin", [["break | Katana"], ["wear | Katana | | | 100", "break roll | Katana | | lost"]]
)
def test_any_lie_restored_ends_doomed_and_broken(campaign, ruin):
    rows = [f"1 | Aiko | {row}" for row in (*ruin, "repair | Katana | Forge | | 1")]
    assert pick(campaign(ledger=ledger(*rows)).piece("Katana", day=2), "status lie") == ("ok", 1)


def test_broken_gear_may_be_beyond_repair(campaign):
    result = campaign(
        settings={"Repair broken gear": "no"},
        ledger=ledger("1 | Aiko | break | Katana", "1 | Aiko | repair | Katana | Forge"),
    )
    assert result.errors == ["Ledger!D3: Katana is broken, and the setting Repair broken gear is no."]


def test_only_a_smith_repairs(campaign):
    result = campaign(
        gear=WORN,
        shops="Name | Services\nForge | refine",
        ledger=ledger(
            "1 | Aiko | repair | Katana",
            "1 | Aiko | repair | Katana | Jiro",
            "1 | Aiko | repair | Dou | Forge",
        ),
    )
    assert [message[:36] for message in result.errors] == [
        "Ledger!E2: repair needs With. The sh",
        "Ledger!E3: With must be a shop here,",
        "Ledger!E4: Forge does not repair (Sh",
    ]
