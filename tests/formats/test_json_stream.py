import json

import pytest

from chartmark.core import InputError, LossReport
from chartmark.formats import FORMATS, ReadOptions, write
from chartmark.formats.common import json_stream
from chartmark.formats.common.reading import recognised_files
from chartmark.formats.common.source import Source
from tests.formats.samples import NOTE, put

VALUES = [{"text": 'a "💊"\n' * 5, "n": [1.5e30, None, True]}, 12345678, {}, "x"]


def file(tmp_path, content):
    return Source(put(tmp_path, {"a.json": content}), ReadOptions(), LossReport()).file("a.json")


@pytest.mark.parametrize("chunk", [1, 2, 7, 1000])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(VALUES),
        "\ufeff" + json.dumps(VALUES, indent=1),
        "\r\n".join(map(json.dumps, VALUES)),
    ],
)
def test_any_layout_and_chunk_size_give_the_same_records(content, chunk, tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    assert [value for _, value in json_stream.records(file(tmp_path, content))] == VALUES


@pytest.mark.parametrize("end", ['{"a": secret}]', '{"a": "secret', "{}", "[" * 100_000])
def test_a_fault_is_located_without_the_text(end, tmp_path):
    with pytest.raises(InputError, match=r"a\.json:3: This is not valid JSON") as error:
        list(json_stream.records(file(tmp_path, f"[\n{{}},\n{end}")))
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("name", ["jsonl", "bioc-json", "label-studio", "prodigy", "doccano"])
@pytest.mark.parametrize("note", [NOTE, NOTE.bare(), type(NOTE)("n", "word " * 9000).confirmed()])
def test_each_json_format_is_told_from_the_others(name, note, tmp_path):
    write([note], tmp_path / "a.json", name)
    found = recognised_files(Source(tmp_path, ReadOptions(), LossReport()))
    assert next(found)[1] is FORMATS[name]


def test_plain_records_are_left_alone(tmp_path):
    record = {"id": 1, "text": "x", "label": "urgent", "tokens": 1, "data": {"text": "y"}}
    plain = file(tmp_path, json.dumps(record))
    assert not any(
        FORMATS[name].recognise(plain) for name in ("label-studio", "prodigy", "doccano")
    )
