import { post } from "./api.js";
import { onSubmit } from "./forms.js";

const form = document.querySelector("form");
onSubmit(form, async (fields) => {
  // A header carries bytes.
  const secret = String.fromCharCode(...new TextEncoder().encode(fields.get("secret")));
  await post("/ui/session", undefined, { Authorization: `Bearer ${secret}` });
  // If the address is that of a download, this page stays.
  form.querySelector(".hint").hidden = false;
  location.reload();
});
