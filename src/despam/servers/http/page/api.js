// Calls the server. The token stays in this tab, and out of the address bar and its history.

export function token() {
  return sessionStorage.getItem("token");
}

export function setToken(value) {
  if (value) sessionStorage.setItem("token", value);
  else sessionStorage.removeItem("token");
}

export function takeTokenFromLink() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  setToken(given);
  history.replaceState(null, "", location.pathname);
}

export class Unauthorised extends Error {}

// A message is a Blob whose type says whether it is a text or a mail.
export async function call(method, path, message) {
  const headers = token() ? { Authorization: `Bearer ${encodeHeader(token())}` } : {};
  const response = await fetch(`v1/${path}`, { method, headers, body: message }).catch(() => {
    throw new Error("The server does not answer. Is despam serve still running?");
  });
  if (response.status === 401) {
    throw new Unauthorised(token() ? "That token is not valid here." : "Sign in to do that.");
  }
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server answered ${response.status}.`);
  return answer;
}

// No token has other characters, and fetch would throw on them.
function encodeHeader(value) {
  return value.replace(/[^!-~]/g, "?");
}
