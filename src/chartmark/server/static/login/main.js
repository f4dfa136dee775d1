// Signing in.

import { api } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { onSubmit } from "../shared/feedback.js";

onSubmit("form", byId("result"), async () => {
  await api("POST /session", {
    body: {
      name: byId("name", HTMLInputElement).value,
      password: byId("password", HTMLInputElement).value,
    },
  });
  const next = new URL(new URLSearchParams(location.search).get("next") ?? "/", location.origin);
  location.replace(next.origin === location.origin ? next.href : "/");
});
