import assert from "node:assert/strict";
import { test } from "node:test";
import { graphemes, Words } from "#static/annotate/words.js";

function split(text) {
  const [words, found] = [new Words(text), []];
  for (let span = words.after(0); span; span = words.after(span[1]))
    found.push(text.slice(...span));
  return found;
}

test("letters part from digits, and a decimal stays whole", () => {
  assert.deepEqual(split("warfarin2.5mg, 1,5 g."), ["warfarin", "2.5", "mg", ",", "1,5", "g", "."]);
});

test("accents, joined emoji and flags stay whole, and each Han character is a word", () => {
  assert.deepEqual(split("fie\u0300vre 👩‍⚕️🇮🇹 发热"), ["fie\u0300vre", "👩‍⚕️", "🇮🇹", "发", "热"]);
});

test("graphemes are given as offsets into the whole text", () => {
  assert.equal(graphemes("a e\u0301😀", [2, 6]).join(" "), "2,4 4,6");
});

test("a selection snaps to the words that it touches, or by choice to characters", () => {
  const words = new Words("no  chest pain");
  assert.deepEqual(words.snap([6, 11]), [4, 14]);
  assert.deepEqual(words.snap([2, 10]), [4, 9]);
  assert.equal(words.snap([2, 4]), null);
  words.byCharacter = true;
  assert.deepEqual(words.snap([6, 11]), [6, 11]);
});

test("either edge moves by a word, either way", () => {
  const text = "one two three four";
  const moved = (edge, step) => text.slice(...new Words(text).moveEdge([4, 13], edge, step));
  assert.equal(moved(1, 1), "two three four");
  assert.equal(moved(1, -1), "two");
  assert.equal(moved(0, -1), "one two three");
  assert.equal(moved(0, 1), "three");
});

test("an edge passes neither the other edge nor the ends of the text", () => {
  const words = new Words("one two three");
  assert.equal(words.moveEdge([4, 7], 1, -1), null);
  assert.equal(words.moveEdge([4, 7], 0, 1), null);
  assert.equal(words.moveEdge([0, 3], 0, -1), null);
  assert.equal(words.moveEdge([8, 13], 1, 1), null);
});
