// Sends takes to the app, and tells the verdict on each by its number and task.

import { refresh } from "./refresh.js";
import { upload } from "./server.js";

const { url, titles } = document.querySelector("#protocol").dataset;
const taskTitles = JSON.parse(titles);
const verdicts = document.querySelector("#verdict");
const unsaved = new Set();
let queue = Promise.resolve();

function say(text, isWarning) {
  const line = document.createElement("p");
  line.className = isWarning ? "callout warn" : "callout";
  line.textContent = text;
  verdicts.append(line);
  return line;
}

export function clearVerdicts() {
  for (const each of verdicts.querySelectorAll("p:not([data-keep])")) each.remove();
}

// One after another, so that they are numbered in this order.
export function saveTake(sound, about) {
  unsaved.add(sound);
  queue = queue.then(async () => {
    const title = taskTitles[about.task];
    try {
      const take = await upload(url, sound, about);
      unsaved.delete(sound);
      say(`Take ${take.number}, ${title}${about.name ? ` (${about.name})` : ""}: ${take.advice}`, take.problems.length > 0);
      refresh();
    } catch (error) {
      if (!about.name) return offer(sound, about, `${title} was not saved. ${error.message}`);
      unsaved.delete(sound);
      say(error.message.includes(about.name) ? error.message : `${about.name} was not added. ${error.message}`, true);
    }
  });
}

// A recording exists nowhere else, so it stays on offer until it is safe.
function offer(sound, about, message) {
  const line = say(message, true);
  line.dataset.keep = "yes";
  const again = Object.assign(document.createElement("button"), { type: "button", textContent: "Try again" });
  again.addEventListener("click", () => {
    line.remove();
    saveTake(sound, about);
  });
  const copy = Object.assign(document.createElement("a"), { href: URL.createObjectURL(sound), download: `${about.task}.wav` });
  copy.append("Save it as a file");
  copy.addEventListener("click", () => unsaved.delete(sound));
  line.append(" ", again, " ", copy);
}

// A verdict may no longer be true once its take has been changed.
document.querySelector("[data-load]").addEventListener("click", ({ target }) => target.matches("button") && clearVerdicts());
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
