from lxml import html

from chartmark.core import Document, Entity, Relation


def test_a_notebook_shows_labels_and_keeps_markup_as_text():
    text = "<script>x</script> left and right arm"
    left = Entity("<b>Site", ((19, 23), (34, 37)), {"negated": "true", "past": "false"})
    right = Entity("Site", ((28, 37),))
    note = Document("n", text, (left, right), (Relation("Near", left, right),))
    page = html.fromstring(note._repr_html_())
    assert not page.xpath("//script | //b")
    assert [mark.text for mark in page.iter("mark")] == ["left", "right ", "arm"]
    assert {tag.text for tag in page.iter("sup")} == {"<b>Site · negated", "Site"}
    assert page.xpath("string(//li)") == "left arm → right arm (Near)"
    assert "".join(page.xpath("div/text() | div/mark/text()")) == text
