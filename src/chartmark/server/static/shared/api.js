// Calling the server.

/** A failed call. `status` is 0 when the server could not be reached. */
export class ApiError extends Error {
  /** @param {number} status @param {string} message @param {Refusal["current"]} current */
  constructor(status, message, current = null) {
    super(message);
    this.status = status;
    this.current = current;
  }
}

/**
 * Whether what was thrown is a reply with one of these statuses.
 * @param {unknown} error
 * @param {number[]} statuses
 */
export const hasStatus = (error, ...statuses) =>
  error instanceof ApiError && statuses.includes(error.status);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @typedef {Record<string, string | number | boolean | null | undefined>} Values */

/** @param {string} pattern @param {Values} path @param {Values} query */
function address(pattern, path, query) {
  const filled = pattern.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(`${path[name]}`));
  const given = Object.entries(query).filter(([, value]) => value != null);
  const search = new URLSearchParams(given.map(([name, value]) => [name, `${value}`]));
  return `/api${filled}${given.length ? `?${search}` : ""}`;
}

/**
 * @param {string} route
 * @param {{path?: Values, query?: Values, body?: unknown} & Omit<RequestInit, "body">} call
 */
async function request(route, { path = {}, query = {}, body, ...options } = {}) {
  const [method, pattern] = route.split(" ");
  const json = body !== undefined && !(body instanceof Blob);
  let response;
  try {
    response = await fetch(address(pattern, path, query), {
      method,
      headers: json ? { "Content-Type": "application/json" } : {},
      body: body instanceof Blob ? body : JSON.stringify(body),
      ...options,
    });
  } catch {
    throw new ApiError(0, "chartmark is not answering. Is it still running?");
  }
  if (!response.ok) {
    /** @type {Partial<Refusal>} */
    const problem = await response.json().catch(() => ({}));
    const message = problem.message ?? `chartmark had a fault (status ${response.status}).`;
    throw new ApiError(response.status, message, problem.current);
  }
  return response;
}

/**
 * `api("PUT /tasks/{task}", { path: { task }, body })`. A body goes as JSON, unless it is a file.
 * @template {Route} R
 * @template {Sent<R>} Body
 * @template {Query<R>} Asked
 * @param {R} route
 * @param {CallArguments<R, Body, Asked>} call
 * @returns {Promise<Reply<R>>}
 */
export async function api(route, ...call) {
  return (await request(route, /** @type {object | undefined} */ (call[0]))).json();
}
