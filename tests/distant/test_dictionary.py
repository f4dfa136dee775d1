import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.distant import Dictionary, Term
from chartmark.text import Tokens


def matches(dictionary, *texts):
    tokens = Tokens(texts)
    found = dictionary.find(tokens).longest()
    spans = zip(*tokens.spans(found.firsts, found.lasts), strict=True)
    quotes = [texts[text][start:end] for text, start, end in spans]
    labels = [dictionary.labels[label] for label in found.labels]
    return list(zip(quotes, labels, dictionary.codes(found.entries), strict=True))


def quotes(terms, *texts):
    return [quote for quote, *_ in matches(Dictionary({"X": map(Term, terms)}), *texts)]


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["metformin"], "metformin500mg/day", ["metformin"]),
        (["aspirin"], "aspirinate, nonaspirin", []),
        (["vitamin B", "mg"], "vitamin B12 5mg, vitamin B 5", ["mg", "vitamin B"]),
        (["Cafeína"], "💊 İlaç Straße CAFEINA cafei\u0301na", ["CAFEINA", "cafei\u0301na"]),
        (
            ["folic acid"],
            "folic\u00a0acid, folic \r\n\tacid",
            ["folic\u00a0acid", "folic \r\n\tacid"],
        ),
        (["Crohn's"], "Crohn’s", ["Crohn’s"]),
        (
            ["insulin", "insulin glargine", "glargine pen"],
            "insulin glargine pen",
            ["insulin glargine"],
        ),
        (["acute renal failure", "renal"], "acute renal colic", ["renal"]),
        (["AS", "AT", "In", "SAMe", "AIDS"], "As in AS, at the same aids AIDS", ["AS", "AIDS"]),
        (["asa", "HTN", "5-FU", "Flu"], "ASA htn 5-fu flu", ["ASA", "htn", "5-fu", "flu"]),
        (["PAIN", "HEADACHE", "ALL"], "all pain, headache", ["pain", "headache"]),
        (["头痛"], "患者头痛三天", ["头痛"]),
        (["", " ", "A", "5", "."], "A 5.", []),
        (["rash"], "", []),
    ],
)
def test_what_matches(terms, text, expected):
    assert quotes(terms, text) == expected


def test_no_match_runs_from_one_note_into_the_next():
    assert quotes(["folic acid"], "folic", "acid", "", "folic acid") == ["folic acid"]


PHRASES = st.lists(st.sampled_from(["aa", "bb", "cc"]), min_size=1, max_size=4)


@given(st.lists(PHRASES), st.lists(PHRASES))
def test_it_agrees_with_a_plain_search(terms, parts):
    words, expected = [word for part in parts for word in part], []
    text = " ".join(words)
    while words:
        longest = max((t for t in terms if words[: len(t)] == t), key=len, default=[])
        expected += [" ".join(longest)] * bool(longest)
        words = words[len(longest) or 1 :]
    assert quotes(map(" ".join, terms), text) == expected


def test_codes_and_labels_survive_saving(tmp_path):
    drugs = [Term("apixaban"), Term("Apixaban", "é1"), Term("asa", "2"), Term("asa", "3")]
    built = Dictionary({"Drug": drugs, "Sign": [Term("rash", "007"), Term("apixaban", "4")]})
    built.save(tmp_path / "terms.npz")
    expected = [("apixaban", "Drug", "é1"), ("asa", "Drug", None), ("rash", "Sign", "007")]
    for dictionary in (built, Dictionary.load(tmp_path / "terms.npz")):
        assert matches(dictionary, "apixaban, asa, rash") == expected


def test_a_list_longer_than_one_chunk():
    dictionary = Dictionary({"X": (Term(f"gene {n}", str(n)) for n in range(45_000))})
    found = matches(dictionary, "gene 3, gene 44999, gene 45000")
    assert (len(dictionary), [code for *_, code in found]) == (45_000, ["3", "44999"])
