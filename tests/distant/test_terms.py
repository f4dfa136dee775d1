import pytest

from chartmark.core import ChartmarkError, LossReport
from chartmark.distant import Term, TermOptions, read_terms


@pytest.fixture
def read(tmp_path):
    def call(name, text, loss=None, **options):
        (tmp_path / name).write_bytes(text.encode(options.get("encoding", "utf-8")))
        return list(read_terms(tmp_path / name, TermOptions(**options), loss))

    return call


@pytest.mark.parametrize(
    ("name", "above"),
    [
        ("a.txt", ""),
        ("a.txt", "Terms\n"),
        ("a.csv", ""),
        ("a.csv", "Term\n"),
        ("A.CSV", "List\nNAME\n"),
    ],
)
def test_one_term_a_line_keeps_its_commas(read, name, above):
    found = read(name, f"\ufeff{above}diabetes,  type 2\r\n\r\n rash \r\ncough")
    assert found == [Term("diabetes, type 2"), Term("rash"), Term("cough")]


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.TSV", "\t"), ("a.txt", "\t")])
def test_obvious_columns_give_synonyms_and_codes(read, name, separator):
    text = "Our list\nCODE_Name_Synonyms\n007_apixaban_Eliquis | APX\n_aspirin_ASA; Aspro\n"
    assert read(name, text.replace("_", separator)) == [
        *(Term(text, "007") for text in ("apixaban", "Eliquis", "APX")),
        *map(Term, ("aspirin", "ASA", "Aspro")),
    ]


def test_chosen_columns(read):
    text = "Nr;Wirkstoff;Auch;Code\n1;Coffeín;Koffein/Thein;x\n"
    options = {"column": "wirkstoff", "synonyms": "AUCH", "separator": "/", "encoding": "cp1252"}
    names = ("Coffeín", "Koffein", "Thein")
    assert read("a.csv", text, code="nr", **options) == [Term(name, "1") for name in names]
    assert read("a.csv", text, code="none", **options) == list(map(Term, names))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "Nr,Wirkstoff\n1,Coffein\n", "--term-column one of: Nr, Wirkstoff"),
        ("a.csv", "name,drug\nPfizer,apixaban\n", "'name' or 'drug'"),
        ("a.csv", "name,atc,cui\napixaban,B01,C1\n", "--code-column"),
        ("a.csv", "name,code\n", "no terms"),
        ("a.txt", "\n", "no terms"),
        ("a.xlsx", "PK", "as CSV"),
    ],
)
def test_a_doubt_gets_a_message(read, name, text, message):
    with pytest.raises(ChartmarkError, match=message):
        read(name, text)


def test_what_cannot_be_used_is_counted(read):
    loss = LossReport()
    text = f'term,synonyms\nA,12\n{"x" * 501},\n,痛\nrash,"spots, hives"\n'
    assert read("a.csv", text, loss) == [Term("痛"), Term("rash"), Term("spots, hives")]
    assert sorted(loss.counts.values()) == [1, 1, 1, 2]


def test_published_lists(corpora):
    drugbank = read_terms(corpora / "dictionaries/drugbank-vocabulary.csv")
    assert {Term("Lepirudin", "DB00001"), Term("Cétuximab", "DB00002")} < set(drugbank)
    options = TermOptions("principio attivo", encoding="cp1252")
    aifa = read_terms(corpora / "dictionaries/aifa-equivalent-medicines.csv", options)
    assert Term("Acarbosio", "A10BF01") in set(aifa)
