// Forms and buttons send JSON to their `data-url`. A form with `data-typed` is saved at every key.

import { refresh } from "./refresh.js";
import { allSent, ask, isSending, newId, send, sendAtOnce, tell, upload } from "./server.js";

const TYPING_PAUSE_MS = 700;
const otherTabs = new BroadcastChannel("typed");

// Gives whether it worked.
export async function change(url, content, afterMs = 0) {
  tell("");
  const sent = send(url, content);
  refresh(afterMs);
  try {
    await sent;
    return true;
  } catch (error) {
    tell(error.message);
    return false;
  }
}

// For a request that must not be made twice, and may lead to another page.
async function once(source, request) {
  if (source.ariaBusy === "true") return;
  source.ariaBusy = true;
  try {
    tell("");
    const { go } = await request();
    await allSent();
    if (go) return location.assign(go);
    if (source.closest("[data-reload]")) return location.reload();
    refresh();
  } catch (error) {
    tell(error.message);
  }
  source.ariaBusy = false;
}

function valueOf(field) {
  const isNumber = field.type === "number" || "number" in field.dataset;
  if (!isNumber) return field.value;
  return field.value && field.validity.valid ? Number(field.value) : null;
}

export function fields(form) {
  const named = [...form.querySelectorAll("[name]")];
  return Object.fromEntries(named.map((each) => [each.name, valueOf(each)]));
}

// Keys that come while a save waits its turn go with that one.
async function saveTyped(form) {
  form.dataset.unsaved = "yes";
  if (form.isWaiting) return refresh(TYPING_PAUSE_MS);
  form.isWaiting = true;
  let sent;
  const content = () => {
    form.isWaiting = false;
    sent = validFields(form);
    return typedContent(form);
  };
  const isSaved = await change(form.dataset.url, content, TYPING_PAUSE_MS);
  if (isSaved) otherTabs.postMessage({ url: form.dataset.url, values: sent });
  if (isSaved && JSON.stringify(sent) === JSON.stringify(validFields(form))) delete form.dataset.unsaved;
}

function typedContent(form) {
  const values = validFields(form);
  return form.dataset.typed === "edit" ? { ...values, id: (form.editId ??= newId()) } : values;
}

// A slip of the finger leaves the last good value stored.
function validFields(form) {
  return Object.fromEntries(Object.entries(fields(form)).filter(([name]) => form.elements[name].validity.valid));
}

// Another tab would otherwise save its old values over these.
otherTabs.addEventListener("message", ({ data }) => {
  const form = [...document.querySelectorAll("[data-typed]")].find((each) => each.dataset.url === data.url);
  if (!form || form.dataset.unsaved) return;
  for (const [name, value] of Object.entries(data.values)) {
    if (form.elements[name]) form.elements[name].value = value ?? "";
  }
  form.dispatchEvent(new Event("synced", { bubbles: true }));
  refresh(TYPING_PAUSE_MS);
});

document.addEventListener("input", ({ target }) => {
  if (target.closest("[data-typed]")) saveTyped(target.form);
});

document.addEventListener("focusout", ({ target }) => {
  const form = target.closest("[data-typed]");
  if (form?.dataset.unsaved) saveTyped(form);
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const { url } = form.dataset;
  event.preventDefault();
  if (form.matches("[data-upload]")) {
    once(form, () => upload(url, form.querySelector("[type=file]").files[0], fields(form)));
  } else if (form.matches("[data-download]")) {
    once(form, async () => (await ask(url, { method: "POST" })).json());
  } else if (form.matches("[data-edit]")) {
    if (await change(url, fields(form))) form.closest("details")?.removeAttribute("open");
  } else if (url && !form.matches("[data-typed]")) {
    once(form, () => send(url, fields(form)));
  }
});

document.addEventListener("change", ({ target }) => target.closest("[data-at-once]")?.requestSubmit());

document.addEventListener("click", async (event) => {
  const { target } = event;
  const { url, body, delete: question } = target.dataset;
  // The second click of a double click would land on whatever has taken the button's place.
  if (body && event.detail < 2) change(url, JSON.parse(body));
  if (question && confirm(question)) once(target, () => send(url, {}, "DELETE"));
  const link = target.closest("a[href]");
  if (link && isSending()) {
    event.preventDefault();
    await allSent();
    link.click();
  }
});

addEventListener("beforeunload", (event) => {
  const unsaved = document.querySelectorAll("[data-typed][data-unsaved]");
  // The last keys would still be waiting their turn when the page has gone.
  for (const form of unsaved) sendAtOnce(form.dataset.url, typedContent(form)).catch((error) => tell(error.message));
  if (isSending() || unsaved.length) event.preventDefault();
});

// A page that the Back button brings out of the browser's memory is out of date.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.querySelector("#find")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const each of document.querySelectorAll(".people li")) each.hidden = !each.textContent.toLowerCase().includes(wanted);
});

refresh();
