// Listens on the document, so that it also serves players that are put into the page later.
{
  let playing = null;

  const play = (player, sound, from, to = Infinity) => {
    for (const other of document.querySelectorAll("audio")) other.pause();
    const start = Number(player.dataset.start);
    playing = { player, sound, until: to - start };
    player.chosen = sound;
    sound.currentTime = Math.max(0, from - start);
    sound.play().catch(() => {}); // a second click interrupts the first
  };

  const follow = (player, sound) => {
    const [left, right, start] = ["left", "right", "start"].map((name) => Number(player.dataset[name]));
    if (playing?.sound === sound && sound.currentTime >= playing.until) sound.pause();
    const playhead = player.querySelector(".playhead");
    if (!playhead) return;
    playhead.hidden = sound.paused && (player.chosen ?? sound).paused;
    playhead.style.left = `${(100 * (start + sound.currentTime - left)) / (right - left)}%`;
    if (!sound.paused) requestAnimationFrame(() => follow(player, sound));
  };

  for (const name of ["play", "pause"]) {
    const changed = ({ target: sound }) => {
      const player = sound.closest(".player");
      if (!player) return;
      sound.closest("button").setAttribute("aria-pressed", !sound.paused);
      follow(player, sound);
    };
    document.addEventListener(name, changed, true);
  }

  // The middle of what is shown stays there.
  const zoom = (view, factor) => {
    const middle = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
    const before = Number(view.style.getPropertyValue("--zoom") || 1);
    view.style.setProperty("--zoom", Math.min(Math.max(before * factor, 1), 16));
    view.scrollLeft = middle * view.scrollWidth - view.clientWidth / 2;
  };

  // Paper cannot be unfolded.
  addEventListener("beforeprint", () => {
    for (const each of document.querySelectorAll("details:not([open])")) {
      each.open = true;
      addEventListener("afterprint", () => (each.open = false), { once: true });
    }
  });

  document.addEventListener("click", ({ target, clientX }) => {
    const player = target.closest(".player");
    if (!player || target.closest(".handle")) return;
    const chosen = player.chosen ?? player.querySelector("audio");
    const [part, own, plot] = [target.closest(".part"), target.closest("button")?.querySelector("audio"), target.closest(".plot")];
    if (target.dataset.zoom) zoom(player.querySelector(".zoom"), Number(target.dataset.zoom));
    else if (part) play(player, chosen, Number(part.dataset.from), Number(part.dataset.to));
    else if (own) own.paused ? play(player, own, -Infinity) : own.pause();
    else if (plot) {
      const [box, left, right] = [plot.getBoundingClientRect(), Number(player.dataset.left), Number(player.dataset.right)];
      play(player, chosen, left + ((clientX - box.left) / box.width) * (right - left));
    }
  });
}
