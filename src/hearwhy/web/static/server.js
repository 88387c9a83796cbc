// Requests to the app. Changes reach it one at a time, in the order in which they were made.

const KEPT_ALIVE = 15_000; // characters: a browser finishes only small requests after its page is gone
const alert = document.querySelector("#alert");
let queue = Promise.resolve();
let pending = 0;

export function tell(message) {
  alert.textContent = message;
  alert.hidden = !message;
}

export async function ask(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The app does not answer. Start it again with “hearwhy serve”.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function upload(url, body, about) {
  const given = Object.entries(about).filter(([, value]) => value !== null && value !== "");
  const response = await ask(`${url}?${new URLSearchParams(given)}`, { method: "POST", body });
  return response.json();
}

export async function sendAtOnce(url, content, method = "POST") {
  const body = JSON.stringify(content);
  const headers = { "Content-Type": "application/json" };
  const response = await ask(url, { method, headers, body, keepalive: body.length < KEPT_ALIVE });
  return response.json();
}

// `content` may be a function, which is asked when its turn comes.
export function send(url, content, method = "POST") {
  pending++;
  const sent = queue.then(() => sendAtOnce(url, typeof content === "function" ? content() : content, method));
  queue = sent.catch(() => {}).then(() => pending--);
  return sent;
}

export const isSending = () => pending > 0;

export async function allSent() {
  while (pending) await queue;
}

export function newId() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(8))];
  return bytes.map((each) => each.toString(16).padStart(2, "0")).join("");
}
