import "./page.js";
import assert from "node:assert/strict";
import { test } from "node:test";
import { byId, h } from "#static/shared/dom.js";

test("strings become text, lists are flattened, and what is false or missing is left out", () => {
  const element = h("p", {}, "<b>", [null, [h("i", {}, "x"), false]], undefined);
  assert.equal(element.outerHTML, "<p>&lt;b&gt;<i>x</i></p>");
});

test("an attribute that is false or missing is left out, but 0 is kept", () => {
  const element = h("input", { required: true, disabled: false, title: null, value: 0 });
  assert.deepEqual([...element.getAttributeNames()].sort(), ["required", "value"]);
  assert.equal(element.getAttribute("value"), "0");
});

test("an element that is missing or of another kind is an error that names it", () => {
  assert.equal(byId("message").tagName, "P");
  assert.throws(() => byId("absent"), /no element with the id absent/);
  assert.throws(() => byId("message", class Select {}), /no Select with the id message/);
});
