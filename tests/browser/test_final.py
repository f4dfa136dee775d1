from playwright.sync_api import expect

import chartmark
from chartmark.neural.options import suggested_encoder
from tests.wards import ward


def test_a_final_model_is_chosen_trained_used_and_removed(serve, page, tmp_path):
    server = serve(ward(tmp_path, texts=["Take aspirin 5 mg daily."]))
    page.goto(f"{server.origin}/results?token={server.token}")
    expect(page.locator("#used")).to_contain_text("live model", timeout=60_000)
    relations, train = page.get_by_label("Relations", exact=True), page.locator("#final-train")
    relations.select_option("transformer")
    expect(page.get_by_label("Encoder for relations")).to_have_value(suggested_encoder("en"))
    expect(page.get_by_text("is downloaded from Hugging Face")).to_be_visible()
    relations.select_option("fast")
    expect(page.get_by_text("is downloaded from Hugging Face")).to_be_hidden()

    page.get_by_text("Further options").click()
    page.locator("#final-options").fill("epochs 3")
    train.click()
    expect(page.locator("#final-result")).to_contain_text("as key=value")
    page.locator("#final-options").fill("entities.epochs = 7\n")
    train.click()
    expect(page.locator("#final-kept")).to_contain_text("on 6 notes", timeout=180_000)

    page.get_by_role("button", name="Make tables").click()
    expect(page.locator("#run")).to_contain_text("with the final model", timeout=180_000)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download model").click()
    assert download.value.suggested_filename == "ward-final-model.zip"

    server.call("PATCH", "/project", {"distance": 2})
    page.reload()
    expect(page.locator("#final-kept")).to_contain_text("Changed since: the sentence distance")
    expect(page.locator("#final-options")).to_have_value("entities.epochs=7")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#used")).to_contain_text("live model")
    expect(train).to_be_visible()


def test_a_given_model_can_be_removed(serve, page, tmp_path):
    chartmark.train(ward(tmp_path), tmp_path / "model")
    chartmark.init(tmp_path / "next.chartmark", model=tmp_path / "model")
    server = serve(tmp_path / "next.chartmark")
    server.wait_for(lambda: server.call("GET", "/training")["model"])
    page.goto(f"{server.origin}/setup?token={server.token}#head-start")
    page.get_by_role("button", name="Remove the given model").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("button", name="Remove the given model")).to_be_hidden()
    server.wait_for(lambda: server.call("GET", "/training")["model"] is None)


def test_a_neural_model_is_started_with_a_double_click(serve, page, tmp_path, tiny, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    server = serve(ward(tmp_path, texts=["Take aspirin 5 mg daily."]))
    page.goto(f"{server.origin}/results?token={server.token}")
    page.get_by_label("Relations", exact=True).select_option("transformer")
    page.get_by_label("Encoder for relations").fill(tiny()["encoder"])
    page.get_by_text("Further options").click()
    page.locator("#final-options").fill("relations.epochs=1")
    page.locator("#final-train").dblclick()
    expect(page.locator("#final-progress")).to_be_visible()
    expect(page.locator(".notice.error, dialog")).to_have_count(0)
    expect(page.locator("#final-kept")).to_contain_text("transformer", timeout=180_000)
    page.get_by_role("button", name="Make tables").click()
    expect(page.locator("#run")).to_contain_text("with the final model", timeout=180_000)
    expect(page.locator("#rows")).to_contain_text("predicted")
