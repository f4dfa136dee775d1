// Calling the server.

/** A failed call. `status` is 0 when the server could not be reached. */
export class ApiError extends Error {
  constructor(status, message, current = null) {
    super(message);
    this.status = status;
    this.current = current;
  }
}

/** Send `body` as JSON, or as it is if it is a file, and return the response unread. */
export async function request(method, path, body, options = {}) {
  const json = body !== undefined && !(body instanceof Blob);
  let response;
  try {
    response = await fetch(`/api${path}`, {
      method,
      headers: json ? { "Content-Type": "application/json" } : {},
      body: json ? JSON.stringify(body) : body,
      ...options,
    });
  } catch {
    throw new ApiError(0, "chartmark is not answering. Is it still running?");
  }
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    const message = problem.message ?? `chartmark had a fault (status ${response.status}).`;
    throw new ApiError(response.status, message, problem.current);
  }
  return response;
}

export async function api(method, path, body, options) {
  return (await request(method, path, body, options)).json();
}
