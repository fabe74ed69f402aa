export const ANALYSES = "/api/v1/analyses";
export const SCHEDULES = "/api/v1/schedules";
export const PRICES = "/api/v1/prices";
export const BOOKS = "/api/v1/books";

// A failure that is worded for the user. One that `passes` may be gone by the next attempt.
export class Problem extends Error {
  constructor(message, { passes = false } = {}) {
    super(message);
    this.passes = passes;
  }
}

export const offline = () => new Problem("Sem conexão com o servidor.", { passes: true });

// Resolves to the reply's JSON, or else to its text.
export async function request(method, path, body, headers = {}) {
  const isJson = body && !(body instanceof FormData);
  const sent = isJson ? { body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } } : { body, headers };
  let response, text;
  try {
    response = await fetch(path, { method, ...sent });
    text = await response.text();
  } catch {
    throw offline();
  }
  const content = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : text;
  if (response.ok) return content;
  // The session has ended, and the same address now asks for the secret.
  if (response.status === 401 && !headers.Authorization) location.reload();
  const passes = response.status === 429 || response.status > 500;
  throw new Problem(content.error?.message ?? `O servidor respondeu com erro ${response.status}.`, { passes });
}

export const get = (path) => request("GET", path);
export const post = (path, body, headers) => request("POST", path, body, headers);
export const remove = (path) => request("DELETE", path);
