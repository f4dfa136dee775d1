"""The few words that sentence splitting needs for each language."""

import re
from dataclasses import dataclass

from chartmark.core.settings import check_language


@dataclass(frozen=True, slots=True)
class Language:
    leading: frozenset[str]
    """Abbreviations that are always followed by more of their sentence: "Dr. Rossi"."""
    trailing: frozenset[str]
    """Abbreviations that may end one, so a capital letter decides: "1 tab. Then stop"."""
    joining: frozenset[str]
    """Words that never end a sentence, so a line that ends in one goes on."""


def _language(leading: str = "", trailing: str = "", joining: str = "") -> Language:
    return Language(
        frozenset(f"dr drs prof vs fig figs e.g i.e cf {leading}".split()),
        frozenset(f"etc al mg mcg ml kg cm mm hr hrs min max tab tabs caps inj {trailing}".split()),
        frozenset(joining.split()),
    )


_LANGUAGES = {
    "en": _language(
        "mr mrs mx st approx incl esp viz",
        "no nos ms pt pts hx dx rx tx wk wks mo mos yr yrs cap susp soln oz lb tsp tbsp sp spp "
        "ref inc ltd co dept jan feb mar apr jun jul aug sep sept oct nov dec",
        "a an and the of to with for or in on at by from was were is are has had that",
    ),
    "it": _language(
        "dott dott.ssa dr.ssa prof.ssa sig sig.ra sigg es p.es cfr n nr pag osp az",
        "ecc pz paz cp cpr cps fl gtt gg aa ca dx sx sn ev im sc os sol",
        "e ed o di del dello della dei degli delle con per in a ad al alla da dal dalla il lo "
        "la le gli un una che nel nella su",
    ),
    "es": _language(
        "dra dres sr sra srta sres dña ej p.ej aprox núm nº pág ud uds ee",
        "comp cáps amp pte pac tto izq izda dcha sol vo iv im sc uu",
        "y e o u de del con por para en a al el la los las un una que sin se su",
    ),
}
_OTHER = _language()


def language_rules(code: str) -> Language:
    """Rules for a code such as `en` or `pt-BR`. A language without a list gets the shared ones."""
    check_language(code)
    return _LANGUAGES.get(re.split("[-_]", code.lower())[0], _OTHER)
