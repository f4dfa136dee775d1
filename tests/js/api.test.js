import assert from "node:assert/strict";
import { test } from "node:test";
import { api, hasStatus } from "#static/shared/api.js";

/** Answer every request with this, and give the arguments of the first. */
function serve(t, reply) {
  const { mock } = t.mock.method(globalThis, "fetch", async () => reply());
  return () => mock.calls[0].arguments;
}

test("the path and the query are escaped, and what is missing is left out", async (t) => {
  const sent = serve(t, () => Response.json(["a"]));
  const call = { path: { id: "a/b" }, query: { encoding: "x&y", offset: 0, before: undefined } };
  assert.deepEqual(await api("GET /uploads/{id}/columns", call), ["a"]);
  assert.equal(sent()[0], "/api/uploads/a%2Fb/columns?encoding=x%26y&offset=0");
  assert.equal(sent()[1].body, undefined);
});

test("a body goes as JSON", async (t) => {
  const sent = serve(t, () => Response.json(null));
  await api("PATCH /project", { body: { distance: 1 } });
  assert.deepEqual(sent(), [
    "/api/project",
    { method: "PATCH", headers: { "Content-Type": "application/json" }, body: '{"distance":1}' },
  ]);
});

test("a file goes as it is", async (t) => {
  const [sent, body] = [serve(t, () => Response.json(null)), new Blob(["note"])];
  await api("PUT /uploads/{id}", { path: { id: "a" }, body });
  assert.equal(sent()[1].body, body);
  assert.deepEqual(sent()[1].headers, {});
});

test("a refusal carries the server's message, and what it has stored", async (t) => {
  const problem = { message: "Stale.", current: { revision: 3 } };
  serve(t, () => Response.json(problem, { status: 409 }));
  const error = await api("GET /project").catch((thrown) => thrown);
  assert.deepEqual({ message: error.message, current: error.current }, problem);
  assert.deepEqual([hasStatus(error, 404, 409), hasStatus(error, 404)], [true, false]);
});

test("a reply that is not JSON is reported by its status", async (t) => {
  serve(t, () => new Response("Bad gateway", { status: 502 }));
  await assert.rejects(api("GET /project"), { message: "chartmark had a fault (status 502)." });
});

test("a server that cannot be reached has status 0", async (t) => {
  serve(t, () => Promise.reject(new TypeError("Failed to fetch")));
  await assert.rejects(api("GET /project"), { status: 0, message: /not answering/ });
});
