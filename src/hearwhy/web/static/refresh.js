// The part of a page with `data-load` is fetched again after each change, but never from under the user's hands.

import { allSent, ask, tell } from "./server.js";

const POLL_MS = 100;
const REMEMBERED = "a, button, input, select, textarea, summary, details, .zoom";
const part = document.querySelector("[data-load]");
let running = null;
let isStale = false;
let notBefore = 0;

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

// Gives a promise of the page being up to date.
export function refresh(afterMs = 0) {
  if (!part) return Promise.resolve();
  isStale = true;
  notBefore = performance.now() + afterMs;
  document.body.classList.add("stale");
  running ??= reload().finally(() => (running = null));
  return running;
}

// For printing and copying: nothing is left to hold the new part back.
export async function settle() {
  if (!document.body.classList.contains("stale")) return;
  if (part.querySelector("textarea:focus")) document.activeElement.blur();
  for (const each of part.querySelectorAll("audio")) each.pause();
  await (running ?? refresh());
}

async function reload() {
  try {
    while (isStale) {
      while (part.querySelector("textarea:focus")) await pause();
      part.ariaBusy = true;
      while (performance.now() < notBefore) await pause();
      await allSent();
      isStale = false;
      const markup = await (await ask(part.dataset.load)).text();
      while (!isStale && isInUse()) await pause();
      // A note that is being typed need not keep the first report away.
      if (!isStale || !part.dataset.loaded) replace(markup);
    }
    document.body.classList.remove("stale");
  } catch (error) {
    tell(error.message);
  } finally {
    part.ariaBusy = false;
  }
}

function isInUse() {
  const isPlaying = [...part.querySelectorAll("audio")].some((each) => !each.paused && !each.error);
  return isPlaying || Boolean(part.querySelector(":active, textarea:focus, [data-unsaved]"));
}

function replace(markup) {
  const focused = document.activeElement;
  const before = new Map([...controls()].map(([key, each]) => [key, memoryOf(each, each === focused)]));
  const places = new Map([...part.querySelectorAll("audio[controls]")].map((each) => [each.src, each.currentTime]));
  part.innerHTML = markup; // made by the app's own templates, which escape all text
  part.dataset.loaded = "yes";
  for (const [key, each] of controls()) before.get(key)?.(each);
  for (const each of part.querySelectorAll("audio[controls]")) each.currentTime = places.get(each.src) ?? 0;
  part.dispatchEvent(new Event("loaded", { bubbles: true }));
}

// Each by a name that its like has in the new part too.
function controls() {
  const found = new Map();
  const counts = new Map();
  for (const each of part.querySelectorAll(REMEMBERED)) {
    const kind = [each.closest("[data-key]")?.dataset.key, each.tagName, each.name].join("/");
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    found.set(`${kind}/${counts.get(kind)}`, each);
  }
  return found;
}

// A function that makes another control as the user left this one.
function memoryOf(control, isFocused) {
  const { value, open, scrollLeft, scrollTop } = control;
  const zoom = control.style.getPropertyValue("--zoom");
  const isTyped = control.matches("input") && value !== control.defaultValue;
  const isChosen = control.matches("select") && !control.selectedOptions[0]?.defaultSelected;
  return (other) => {
    if (isTyped || isChosen) other.value = value;
    if (other.matches("details")) other.open = open;
    if (zoom) other.style.setProperty("--zoom", zoom);
    if (scrollLeft || scrollTop) other.scrollTo(scrollLeft, scrollTop);
    if (isFocused) other.focus({ preventScroll: true });
  };
}
