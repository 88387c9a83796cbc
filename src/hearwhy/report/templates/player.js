for (const player of document.querySelectorAll(".player")) {
  const [left, right, start] = ["left", "right", "start"].map((name) => Number(player.dataset[name]));
  const plot = player.querySelector(".plot");
  const playhead = player.querySelector(".playhead");
  let chosen = player.querySelector("audio");

  const follow = () => {
    playhead.hidden = chosen.paused;
    playhead.style.left = `${(100 * (start + chosen.currentTime - left)) / (right - left)}%`;
    if (!chosen.paused) requestAnimationFrame(follow);
  };
  const play = (sound, from) => {
    for (const other of document.querySelectorAll("audio")) other.pause();
    chosen = sound;
    sound.currentTime = Math.max(0, from);
    sound.play();
  };

  for (const button of player.querySelectorAll("button")) {
    const sound = button.querySelector("audio");
    button.addEventListener("click", () => (sound.paused ? play(sound, 0) : sound.pause()));
    for (const event of ["play", "pause"]) {
      sound.addEventListener(event, () => {
        button.setAttribute("aria-pressed", !sound.paused);
        follow();
      });
    }
  }
  plot.addEventListener("click", (event) => {
    const box = plot.getBoundingClientRect();
    play(chosen, left + ((event.clientX - box.left) / box.width) * (right - left) - start);
  });
}
