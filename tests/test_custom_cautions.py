"""What a custom game's GM may mistype without breaking a formula."""

import pytest

from campaigns import CUSTOM
from kajiya.games.custom.cells import STAT
from kajiya.games.custom.formulas.values import Worded, shown


def test_a_rule_that_does_nothing_or_always_says_yes(custom):
    rules = "Rule | Formula\nRoll | d20\nHit | Roll + 3\nCrit | Roll = 20\nDamge | 1"
    assert [warning.split(". ")[0] for warning in custom(rules=rules).warnings] == [
        "Rules!B3: Hit is yes for any number but 0",
        'Rules!A4: No rule uses "Crit", so it changes nothing',
        'Rules!A5: No rule uses "Damge", so it changes nothing',
    ]


def test_a_near_word_is_warned_of_until_the_description_has_it(custom):
    weapons = CUSTOM["weapons"].replace("Finesse", "Finnesse")
    [warning] = custom(weapons=weapons).warnings
    assert warning.startswith('Weapons!D3: For Dagger, "Finnesse" in Properties is not "finesse"')
    stats = CUSTOM["stats"].replace("Refine to", "Refine to | Description")
    stats = stats.replace("| Properties\n", "| Properties | | | | Finnesse adds to the price.\n")
    assert custom(weapons=weapons, stats=stats).problems == []


def test_choices_hold_wherever_a_value_is_typed(custom):
    result = custom(
        stats="For | Stat | Default | Choices\nWeapons | Grip | long | Short, Long\nArmor | Cut | Odd | Slim, Wide",
        rules=None,
        weapons="Name | Grip\nSword | short\nDagger |",
        armor="Name | Price\nScale | 5",
        gear="Owner | Item | Grip\nAiko | Sword\nJiro | Sword | Shrot",
        ledger="Day | Who | Action | Item | Detail | Amount\n1 | Aiko | set | Sword | Grip | Lnog",
    )
    assert sorted(error.split(". ")[0] for error in result.errors) == [
        'Gear!C3: Grip cannot be "Shrot"',
        'Ledger!F2: Grip cannot be "Lnog"',
        'Stats!C3: Cut cannot be "Odd"',
    ]


@pytest.mark.parametrize(
    ("typed", "figure"),
    [
        *((text, None) for text in ("1W6", "4dF", "3k2", "5k", "1d8, 1d10 in two hands")),
        ("1 piercing plus 2d6 poison", "2d6+1"),
        ("1d8 piercing & 1d6 fire", "1d8+1d6"),
        ("1d8 slashing + 2", "1d8+2"),
        ("1d8 slashing, +2 against undead", "1d8"),
        ("1d8 slashing, +1d6 vs undead", "1d8"),
        ("1d8 slashing plus 1d4 cold and 2d6 fire damage on a critical", "1d8+1d4"),
        ("1d8 slashing + 1d6 fire on a hit", "1d8+1d6"),
        ("1d8 slashing + 1d6 fire damage to the target on each hit", "1d8+1d6"),
        ("1d8 slashing + 1d6 fire (vs. undead)", "1d8"),
        ("1d8 slashing, on a crit +1d6", "1d8"),
        ("1d8 + 1d6 vs undead", "1d8"),
        ("1d8+2 + 1d6+1 fire (against trolls)", "1d8+2"),
        ("1d8 + 1d6 fire + 1d4 vs undead", "1d8+1d6"),
        ("1d8 + 1d6 fire, or 1d10 if thrown", "1d8+1d6"),
        ("1d8 + 1d6 fire +2 vs undead", "1d8+1d6"),
        ("1d8 + 1d6 fire (if two-handed, 1d10)", "1d8+1d6"),
        ("1d8 + 1d6 fire and target is prone if it fails a save", "1d8+1d6"),
        ("2d6+1d4+5 vs AC", "2d6+1d4+5"),
        ("2d6+1 when thrown", "2d6+1"),
        ("3d6+10 feet", "3d6+10"),
        ("1d8 + 10 ft push", "1d8"),
        ("1d8 + 10 force", "1d8+10"),
        ("12 + Dex (max 2)", "12"),
        ("5 kg", "5"),
    ],
)
def test_words_never_leave_a_wrong_figure(typed, figure):
    value = STAT.parse(typed, None)
    assert shown(value) == typed
    assert (shown(value.figure) if isinstance(value, Worded) else None) == figure


def test_a_percentage_against_a_d100(custom):
    result = custom(
        rules="Rule | Formula\nRoll | d%\nHit | Roll <= Attacker.STR + 10\nFumble | Roll > 100 * Attacker.DEX",
        characters="Name | STR | DEX\nAiko | 45% | 95%\nJiro | 45",
    )
    assert result.warnings == [
        "Characters!B2: For Aiko, STR 45% counts as 0.45 against the roll. Type 45, without the %."
    ]


def test_stealth_and_wealth_are_no_slips_for_health(custom):
    result = custom(stats=CUSTOM["stats"] + "Characters | Stealth\nCharacters | Wealth\nCharacters | Capacty")
    assert [message.split(": ")[1].split()[0] for message in result.warnings] == ['"Capacty"']
