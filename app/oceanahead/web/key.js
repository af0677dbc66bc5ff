// The user's key, for a service that needs one.

import { byId } from "./dom.js";

const STORED = "oceanahead-key";
let asking = null;

export async function keyHeaders() {
  if (document.documentElement.dataset.access === "key" && !sessionStorage.getItem(STORED)) await askForKey({});
  const key = sessionStorage.getItem(STORED);
  return key ? { Authorization: `Bearer ${key}` } : {};
}

/** Resolves once there is another key than the one in the `refused` headers. Requests share one dialog. */
export async function askForKey(refused) {
  const key = sessionStorage.getItem(STORED);
  if (key && refused.Authorization !== `Bearer ${key}`) return;
  asking ??= new Promise((resolve) => {
    const dialog = byId("key-dialog");
    byId("key-refused").hidden = !key;
    dialog.onclose = () => {
      sessionStorage.setItem(STORED, byId("key").validity.valid ? byId("key").value.trim() : "");
      byId("key").value = "";
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  await asking;
}
