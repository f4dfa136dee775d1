import pytest

from chartmark.core import ChartmarkError
from chartmark.project import model_archives


def test_an_upload_past_the_limit_is_refused_before_it_is_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(model_archives, "MAX_MODEL_BYTES", 10)
    (upload := tmp_path / "model.zip").write_bytes(bytes(11))
    with pytest.raises(ChartmarkError, match="over 10 bytes"):
        model_archives.uploaded_pipeline(upload, tmp_path / "study.chartmark")
