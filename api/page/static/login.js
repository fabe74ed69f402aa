import { onSubmit } from "./dom.js";

onSubmit(document.querySelector("form"), async (fields) => {
  // A header carries bytes.
  const secret = String.fromCharCode(...new TextEncoder().encode(fields.get("secret")));
  const response = await fetch("/ui/session", { method: "POST", headers: { Authorization: `Bearer ${secret}` } });
  if (!response.ok) throw new Error(response.status === 401 ? "Senha errada." : (await response.json()).error.message);
  location.reload();
});
