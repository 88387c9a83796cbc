// A report's printing and copying, and listening while its transcript is corrected.

import { settle } from "./refresh.js";
import { tell } from "./server.js";

const REWIND_S = 1.5;
const COPIED_MS = 2000;

// The browser's own Print waits for nothing, so what was typed is put on the paper here.
function mirror() {
  const note = document.querySelector("[name=note]").value.trim();
  const given = [...document.querySelectorAll("#ratings input")].filter((each) => each.value && each.validity.valid);
  const ratings = given.map((each) => `${each.name} ${each.value} of ${each.max}`).join(", ");
  for (const [id, text] of [["#printed-note", note], ["#printed-ratings", ratings]]) {
    const line = document.querySelector(id);
    line.lastElementChild.textContent = text;
    line.hidden = !text;
  }
}

async function printWhenSettled() {
  await settle();
  print();
}

// Gives whether there is one.
function tellBadRating(consequence) {
  const bad = document.querySelector("#ratings input:invalid");
  if (bad) tell(`The rating of ${bad.name} must lie from 0 to ${bad.max}. ${consequence}`);
  return Boolean(bad);
}

async function copyNote() {
  if (tellBadRating("The note was not copied.")) return;
  await settle();
  const button = document.querySelector("#copy");
  try {
    await navigator.clipboard.writeText(document.querySelector(".chart-note").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy the note"), COPIED_MS);
  } catch {
    tell("The browser did not allow copying. Click the paragraph, and copy it yourself.");
  }
}

function playOrPause(sound) {
  if (!sound.paused) return sound.pause();
  sound.currentTime = Math.max(0, sound.currentTime - REWIND_S);
  sound.play().catch(() => {}); // a second key interrupts the first
}

document.addEventListener("click", ({ target }) => {
  if (target.id === "print") printWhenSettled();
  if (target.id === "copy") copyNote();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "p" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    printWhenSettled();
  }
  const transcript = event.target.closest(".transcript");
  if (transcript && event.key === "Escape") playOrPause(transcript.querySelector("audio"));
});

document.querySelector("#ratings").addEventListener("change", () => tellBadRating("It was not saved."));
document.addEventListener("input", mirror);
document.addEventListener("synced", mirror);
mirror();
