import shutil

import pytest

from chartmark import LossReport, ReadOptions
from chartmark.project.unlabelled_text import Texts


def pdf(*pages, trailer=""):
    """A PDF with these lines on each page."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    for lines in pages:
        drawn = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(f"<</Type/Page/Parent 2 0 R{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252")


def read(path, **reading):
    texts, loss, unread = Texts(path, ReadOptions(**reading)), LossReport(), []
    notes = [*texts.notes(loss), *texts.pages(loss, unread)]
    faults = {error.path.name: error.cause for error in unread}
    return {note.id: note.text for note in notes}, dict(loss.counts), faults


def page(folder, data, **reading):
    (folder / "page.HTML").write_bytes(data)
    return read(folder / "page.HTML", **reading)[0]["page.HTML"]


def test_html_gives_only_what_a_reader_sees(tmp_path):
    (tmp_path / "other.txt").write_text("fetched")
    html = f"""<!DOCTYPE html [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>
        <style>p {{ color: red }}</style><script>if (a < b) hidden("</p>")</script><!-- hidden -->
        <h1>Dose</h1><p>Para<b>ceta</b>mo&shy;lo\n  &egrave; &lt;1 g<br>daily &x;
        <table><tr><td>a<td>b</table><pre>one\ntwo</pre><iframe src="other.txt"></iframe>"""
    lines = [" ".join(line.split()) for line in page(tmp_path, html.encode()).split("\n")]
    expected = ["Dose", "Paracetamolo è <1 g", "daily &x;", "a b", "one", "two"]
    assert [line for line in lines if line not in ("", "]>")] == expected


def test_no_text_is_lost_in_deep_markup(tmp_path):
    assert page(tmp_path, b"<font>" * 5000 + b"deep</html>after").split() == ["deep", "after"]


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        ("<p>però l’ha".encode(), "utf-8"),
        ("<p>però l’ha".encode("utf-8-sig"), "utf-8"),
        ("<p>però l’ha".encode("utf-16"), "utf-8"),
        ("<p>però l’ha".encode("cp1252"), "cp1252"),
        ('<meta charset="windows-1252"><p>però l’ha'.encode("cp1252"), "utf-8"),
        ('<meta charset="ISO-8859-1"><p>però l’ha'.encode("cp1252"), "utf-8"),
        ('<title> </title><meta charset="utf-8"><p>però l’ha'.encode(), "cp1252"),
        ('<meta charset="utf-8"><p>però l’ha'.encode("utf-16"), "utf-8"),
    ],
)
def test_a_page_is_read_in_its_own_encoding_or_the_one_given(tmp_path, data, encoding):
    assert page(tmp_path, data, encoding=encoding) == "però l’ha"


def test_a_pdf_gives_its_words_whole_and_counts_empty_pages(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(["Il parace-", "tamolo è utile"], [], ["Fine"]))
    notes, loss, _ = read(tmp_path / "a.pdf")
    assert notes["a.pdf"].split() == ["Il", "paracetamolo", "è", "utile", "Fine"]
    assert loss == {"page of a PDF with no text: blank or scanned": 1}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("with_notes", [False, True])
def test_a_folder_may_mix_kinds_and_each_unread_file_is_named(tmp_path, zipped, with_notes):
    locked = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    files = {
        "good.pdf": pdf(["leaflet"]),
        "sub/good.htm": b"<p>page",
        "scan.pdf": pdf([]),
        "locked.pdf": pdf(["secret"], trailer=locked),
        "cut.pdf": b"%PDF-1.4\n1 0",
        "empty.html": b"",
        "latin.html": "però".encode("cp1252"),
        "logo.png": b"\x89PNG",
    } | ({"note.txt": b"note"} if with_notes else {})
    for name, data in files.items():
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "in" / name).write_bytes(data)
    if zipped:
        shutil.make_archive(tmp_path / "in", "zip", tmp_path / "in")

    notes, loss, faults = read(tmp_path / ("in.zip" if zipped else "in"))

    assert sorted(notes.values()) == ["leaflet", *["note"] * with_notes, "page"]
    assert faults == {
        "scan.pdf": "This PDF holds no text",
        "locked.pdf": "This PDF is encrypted",
        "cut.pdf": "This PDF is damaged",
        "empty.html": "This page holds no text",
        "latin.html": "This file is not utf-8 text",
    }
    assert loss == {
        "file that gave no text (.pdf)": 3,
        "file that gave no text (.html)": 2,
        "file in another format skipped (.png)": 1,
    }
