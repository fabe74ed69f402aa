export const ANALYSES = "/api/v1/analyses";

export async function request(method, path, body, signal) {
  const isJson = body && !(body instanceof FormData);
  const response = await fetch(path, {
    method,
    signal,
    headers: isJson ? { "Content-Type": "application/json" } : {},
    body: isJson ? JSON.stringify(body) : body,
  }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("Sem conexão com o servidor.");
  });
  // The session has ended, and the same address now asks for the secret.
  if (response.status === 401) location.reload();
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  throw new Error(problem?.error?.message ?? `O servidor respondeu com erro ${response.status}.`);
}

export const get = async (path, signal) => (await request("GET", path, undefined, signal)).json();
export const getText = async (path) => (await request("GET", path)).text();
export const post = async (path, body) => (await request("POST", path, body)).json();

// The frames of the agents' /stream routes.
export async function* frames(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n\n");
    rest = lines.pop();
    for (const line of lines) if (line !== "data: [DONE]") yield JSON.parse(line.slice("data: ".length));
  }
}
