"""The words by which headings, titles and categories are recognised, in a few languages."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from kajiya.model.records import ARMOR, GOODS, WEAPONS
from kajiya.workbook import units


class ColumnRole(Enum):
    """What a heading says that its column holds."""

    NAME = auto()
    THING = auto()
    """A word such as Item or Weapon, which may head the names and may be a cell of data."""
    PRICE = auto()
    COIN = auto()
    WEIGHT = auto()
    DESCRIPTION = auto()
    NOTES = auto()
    CATEGORY = auto()
    DAMAGE = auto()
    DEFENSE = auto()
    ROLL = auto()
    STAT = auto()


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NAME = _set("name names nombre nom nome naam bezeichnung nazwa название 名前 名称")
_WEAPON = _set(
    "weapon weaponry arms arma arme waffe waffen melee ranged firearm gun sword blade axe bow crossbow "
    "polearm pistol handgun rifle shotgun dagger spear 武器"
)
_ARMOR = _set("armor armour armadura armure armatura rustung rustungen shield escudo helm helmet 防具")
_GOODS = _set(
    "ammo ammunition municion potion pocion scroll tool herramienta kit food drink mount vehicle clothing "
    "clothes accessory accessories upgrade mod attachment poison gem trinket consumable material component "
    "ingredient container instrument service supplies misc miscellaneous"
)
_ANY_GEAR = _set(
    "item gear equipment goods product article object thing loot treasure merchandise wares objeto articulo "
    "equipo equipamiento objet equipement gegenstand ausrustung oggetto equipamento 品名"
)
_LIST = _set("shop store inventory catalog catalogue market price stock armory armoury tienda")
_NOT_GEAR = _set(
    "perk spell feat skill class classes race monster npc character player ability abilities trait talent "
    "power cantrip condition encounter creature enemy enemies bestiary attribute stat setting background "
    "quest session xp experience changelog flaw quirk advantage disadvantage maneuver feature language "
    "hechizo conjuro dote habilidad habilidades ventaja talento zauber"
)
_NOT_GEAR_COLUMN = re.compile(r"\b(school|casting|prerequisites?|cr|challenge|alignment|mana|xp|race)\b")
_PRICE = _set(
    "price cost value worth msrp buy precio coste costo valor prix cout preis kosten wert prezzo preco custo "
    "prijs cena цена 価格 値段"
)
_NOT_MONEY = _set(
    "xp exp ap mp sp mana point points pts action stamina energy slot skill arm armor armour damage defense "
    "defence attack ac protection stat ability roll modifier multiplier mod"
)
_WEIGHT = _set("weight wt wgt mass peso poids gewicht waga вес 重量")
_DESCRIPTION = _set("description desc descr descripcion descricao descrizione beschreibung flavor flavour")
_NOTES = _set(
    "note notes comment comments remark remarks nota notas notizen gm gms dm dms referee keeper secret "
    "secrets secreto hidden private spoiler spoilers curse cursed true actual real identified "
    "plot hook hooks twist profit markup margin wholesale notiz mj geheim geheimnis meisterinfo meisterinfos "
    "spielleiter segreto segredo oculto remarque remarques commentaire commentaires comentario comentarios "
    "kommentar anmerkung anmerkungen bemerkung bemerkungen"
)
_SECRET_TITLE = re.compile(
    r"\b(([gd]m|me|my eyes)( s)?( eyes)? only|(do not|don t|dont|never) (show|share|reveal|tell)"
    r"|not for (the )?players)\b|^(secrets?|hidden|spoilers?)$"
    r"|^(secret|hidden|[gd]ms?( s)?) (notes|loot|items|stash|stuff|stock|treasures?|gear|goods|weapons)\b"
)
_SECRET_WORD = re.compile(r"\b(secrets?|secretos?|hidden|spoilers?|unrevealed)\b|^[gd]m$")
_GM = r"\b([gd]m|referee|private)\b"
_GM_TAG = re.compile(
    rf"(?i)[(\[](for (the )?)?{_GM}(\S?s)?( (copy|use|list|version))?[)\]]"
    rf"|([-:\u2013\u2014] ?|\bfor (the )?){_GM}$"
)
"""As in Gear (GM) and Loot - DM. "DM: Sam" and "A DM's Book of Prices" may only say whose list it is."""
_DISGUISE = re.compile(r"\b(unidentified|(appears|disguised) as)\b")
_SOMEONE_ELSE = _LIST | _set(
    "vendor merchant seller maker manufacturer owner town city location unidentified"
)
_NO_FIGURE = _set(
    "varies variable various priceless negligible unknown free special ask tbd none heavy light"
)
_KINDS = _set("weapon armor armour melee ranged misc other") | _ANY_GEAR
_OF_A_KIND = _set("light medium heavy simple martial adventuring general common basic magic mundane and")
_GAME_MASTER = re.compile(r"(?i)\b(game|dungeon) ?master\b")
_SCALED = re.compile(r"(?i)[(\[] ?(in |per |\w* ?[x\u00d7] ?)?(10+|1[,.]000|1/\d+)s?\b(?! ?%|.*=)")
"""A heading such as Cost (x100 gp), whose figures are no plain prices or weights."""
_HIDES = re.compile(r"(is )?(hide|hidden|secret|private|[gd]m only|geheim|oculto|secreto)( from players)?")
_SHOWS = re.compile(r"(is )?(visible|shown?|public|revealed)( to players| in shop)?|players? (know|see)")
_CATEGORY = _set("type category kind group class subtype subcategory tipo categoria clase typ kategorie")
_DAMAGE = _set("damage dmg dam dano degats schaden danno atp")
_DEFENSE = re.compile(r"\b(ac|ca|ar|dr|dt|armou?r (class|rating|bonus|value|points)|defen[cs][ea]|protec)")
_ROLL = re.compile(r"(\d?d ?(\d+|%)|#|no\.?|nr\.?|id|index|row|dice roll|die roll|tirada|roll)( roll)?")
_STAT = _set("range properties rarity qty quantity effect effects level size source page alcance propiedades")
_COIN = _set(
    "pp gp ep sp cp platinum gold electrum silver copper platino oro plata cobre po pc credits caps coins"
)
_FILLER = _set("in en piece pieces pcs of de")
PROMPT = re.compile(r"(?i)\W*(select|choose|pick an?|pick one|elige|selecciona)\b.*")
FIGURE = re.compile(r"(?i)[-+~<>(]?\s*[$€£¥]?\s*(\.?\d|[\u00bc-\u00be]|d\d)")


@lru_cache(maxsize=1 << 16)
def words_in(text: str) -> tuple[str, ...]:
    """In lower case and without accents. ItemName is two words."""
    spaced = unicodedata.normalize("NFD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", spaced))))


def _stems(text: str) -> set[str]:
    return {stem for word in words_in(text) for stem in (word, word.removesuffix("s"))}


def role_of(heading: str) -> ColumnRole | None:
    if _ROLL.fullmatch(heading.casefold()):
        return ColumnRole.ROLL
    words = set(words_in(heading))
    if words & _NOTES or is_not_for_players(heading) or _GAME_MASTER.search(heading):
        return ColumnRole.NOTES
    outside = set(words_in(re.sub(r"[(\[].*", "", heading))) or words
    if outside & (_PRICE | _WEIGHT) and _SCALED.search(heading):
        return ColumnRole.STAT
    if outside & _PRICE or outside == {"prices"}:
        in_silver = words & _NOT_MONEY == {"sp"}
        return ColumnRole.STAT if words & _NOT_MONEY and not in_silver else ColumnRole.PRICE
    if (len(words - _FILLER) == 1 and words & _COIN) or heading in ("$", "€", "£", "¥"):
        return ColumnRole.COIN
    if outside & _WEIGHT or words in ({"lb"}, {"lbs"}, {"kg"}):
        rest = outside - _WEIGHT - _FILLER - {"unit", "item", "each", "base", "per"}
        return (
            ColumnRole.WEIGHT
            if all(units.unit_named(word, units.WEIGHT) for word in rest)
            else ColumnRole.STAT
        )
    if outside & _NAME:
        return ColumnRole.NAME
    if outside & _DESCRIPTION:
        return ColumnRole.DESCRIPTION
    if outside & _DAMAGE:
        return (
            ColumnRole.STAT
            if outside & {"type", "tipo", "reduction", "resistance", "threshold"}
            else ColumnRole.DAMAGE
        )
    if re.fullmatch(rf"(base )?{_DEFENSE.pattern}(tion|cion)?( bonus)?", " ".join(words_in(heading))):
        return ColumnRole.DEFENSE
    if outside & _CATEGORY:
        return ColumnRole.CATEGORY
    if outside & _STAT:
        return ColumnRole.STAT
    return ColumnRole.THING if PROMPT.fullmatch(heading) or names_gear(heading) else None


_TELLING = _PRICE | _WEIGHT | _NAME | _DESCRIPTION | _DAMAGE | _COIN
_MAY_TELL = re.compile("|".join(sorted(_TELLING | {"daño", "descripción", "coût", "preço"})), re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def is_surely_heading(text: str) -> bool:
    """Whether a cell reads as a heading and hardly as anything else: Cost does, and Weapon does not."""
    if len(text) > 30 or FIGURE.match(text) or text[-1].isdecimal() or not _MAY_TELL.search(text):
        return False
    sure = (ColumnRole.NAME, ColumnRole.PRICE, ColumnRole.WEIGHT, ColumnRole.DESCRIPTION, ColumnRole.DAMAGE)
    return len(words_in(text)) <= 3 and role_of(text) in sure


def is_a_word_for_names(text: str) -> bool:
    """As Name, Weapon Name and Name of potion are, and Name Tag is not."""
    return len(words := words_in(text)) == 1 or words[-1] in _NAME or words[1] in ("of", "de", "del", "der")


def role_in_naming(heading: str, role: ColumnRole | None) -> ColumnRole | None:
    """Shop Name has no claim to be the items' names, and Skill Name no better one than Weapon has."""
    outside = re.sub(r"[(\[].*", "", heading)
    if role is not ColumnRole.NAME or names_gear(outside):
        return role
    return (
        None if _stems(outside) & _SOMEONE_ELSE else ColumnRole.THING if _stems(outside) & _NOT_GEAR else role
    )


def stands_for_a_figure(text: str) -> bool:
    """As Varies does, where a price or a weight would be."""
    return not _NO_FIGURE.isdisjoint(words_in(text)[:1])


def is_a_secret_title(label: str) -> bool:
    """As "GM only" and "Secret loot" are, and no item's name is."""
    return bool(_SECRET_TITLE.search(" ".join(words_in(label))))


def is_not_for_players(label: str) -> bool:
    """For what is known to be a title or a heading, in which any word such as "hidden" is enough."""
    return is_a_secret_category(label) or bool(_SECRET_WORD.search(" ".join(words_in(label))))


def is_a_secret_category(label: str) -> bool:
    """As Loot (GM) is, and Hidden weapon is not."""
    return is_a_secret_title(label) or bool(_GM_TAG.search(label))


def mentions_the_gm(label: str) -> bool:
    return bool(re.search(_GM, " ".join(words_in(label))) or _GAME_MASTER.search(label))


def names_a_disguise(heading: str) -> bool:
    """As Unidentified Name does. Then the row's own name is the secret."""
    return bool(_DISGUISE.search(" ".join(words_in(heading))))


def words_that_hide(heading: str) -> tuple[str, ...]:
    """The cells that keep a row from players: yes under Hidden, and no under Visible."""
    plain = " ".join(words_in(heading))
    if _HIDES.fullmatch(plain):
        return ("yes", "y", "ja", "oui", "si", "s\u00ed", "x", "true", "1", "\u2713", "\u2714")
    return ("no", "n", "false", "0") if _SHOWS.fullmatch(plain) else ()


def names_gear(label: str) -> bool:
    return bool(_stems(label) & (_WEAPON | _ARMOR | _GOODS | _ANY_GEAR))


def names_a_kind(text: str) -> bool:
    """As Heavy Armor and Other do, and Natural armor does not."""
    words = set(words_in(text)) - _OF_A_KIND
    return bool(words) and all(_stems(word) & _KINDS for word in words)


def sounds_like_a_section(text: str) -> bool:
    """As Tools, Heavy Armor and OTHER do, and Map does not."""
    return bool(_stems(text) & _KINDS) or text.isupper() or text.endswith("s") or is_not_for_players(text)


def is_about_gear(label: str) -> bool | None:
    """What a title or a heading of names says of its list. None if it does not say."""
    if names_gear(label) and not _stems(label) & {"perk", "feat", "skill", "talent", "properties"}:
        return True
    if _stems(label) & _LIST:
        return True
    return False if _stems(label) & _NOT_GEAR else None


def belongs_to_other_lists(heading: str) -> bool:
    """Whether a heading is one that spells, perks and creatures have."""
    return bool(_NOT_GEAR_COLUMN.search(" ".join(words_in(heading))))


@lru_cache(maxsize=1 << 12)
def kind_of(label: str, *, is_category: bool = False) -> str | None:
    """The sheet that a label points to. "Gear" is Goods as a category, and says nothing as a title."""
    stems = _stems(re.sub(r"(?i)armou?r.(pierc|pen)\w*", "", label))
    kinds = {kind for kind, words in ((WEAPONS, _WEAPON), (ARMOR, _ARMOR), (GOODS, _GOODS)) if stems & words}
    is_several = re.search(r"(?i)[&,/+]|\b(and|y)\b", label)
    if is_several and (len(kinds) > 1 or stems & _ANY_GEAR):
        return None
    if GOODS in kinds or (is_category and not kinds and stems & _ANY_GEAR):
        return GOODS
    return kinds.pop() if len(kinds) == 1 else None
