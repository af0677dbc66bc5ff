// Requests to the service's public API.

import { askForKey, keyHeaders } from "./key.js";
import { inPageWords } from "./messages.js";
import { readSafetensors } from "./safetensors.js";

const LARGEST_BODY = Number(document.documentElement.dataset.largestBody);

/** A refusal in words for the user. `mayPass` if the same request could work later. */
export class Problem extends Error {
  constructor(message, { code, detail = message, mayPass } = {}) {
    super(message);
    Object.assign(this, { code, detail, mayPass });
  }
}

/** A service that refuses a body part-way looks like one that is down, so the size is checked here too. */
export function checkSize(files, what, advice) {
  if (files.reduce((bytes, { size }) => bytes + size, 0) > LARGEST_BODY)
    throw new Problem(`${what} more than the service's ${LARGEST_BODY / 2 ** 20} MiB. ${advice}`);
}

export const asJson = (value) => new Blob([JSON.stringify(value)], { type: "application/json" });

/** A multipart body, from lists of files by the name of their part. */
export function formOf(parts) {
  const form = new FormData();
  for (const [name, files] of Object.entries(parts)) for (const file of files) form.append(name, file);
  return form;
}

/** JSON and safetensors answers come as objects, and any other format as a File. */
export async function request(path, { query = {}, body, signal } = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null && value !== ""));
  try {
    const headers = await keyHeaders();
    const response = await fetch(`${path}?${given}`, { method: body ? "POST" : "GET", body, headers, signal });
    if (response.status === 401) {
      await askForKey(headers);
      return await request(path, { query, body, signal });
    }
    const answer = await read(response);
    signal?.throwIfAborted();
    return answer;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new Problem("The service did not answer. Check that it is running.", { mayPass: true });
  }
}

async function read(response) {
  const type = response.headers.get("Content-Type");
  if (!response.ok) {
    const { code, detail } = type === "application/problem+json" ? await response.json() : {};
    throw new Problem(detail ? inPageWords(detail) : `The service answered with error ${response.status}.`, {
      code,
      detail,
      mayPass: response.status >= 500,
    });
  }
  if (type === "application/json") return response.json();
  if (type === "application/x-safetensors") return readSafetensors(await response.arrayBuffer());
  const [, name] = /filename="(.*)"/.exec(response.headers.get("Content-Disposition"));
  return new File([await response.blob()], name);
}
