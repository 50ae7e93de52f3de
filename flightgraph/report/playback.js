// The flight's clock and its controls, and the cursor and shared zoom of the time charts.
"use strict";

const playback = { time: flight.duration, followers: [] };

(() => {
  document.body.insertAdjacentHTML("beforeend", flight.controls);
  const control = (id) => document.getElementById(id);
  const [play, scrub, clock, speed] = ["play", "scrub", "clock", "speed"].map(control);
  let frame = null;

  function seek(time) {
    playback.time = Math.min(Math.max(time, 0), flight.duration);
    scrub.value = playback.time;
    clock.value = `${playback.time.toFixed(2)} / ${flight.duration.toFixed(2)} s`;
    for (const follow of playback.followers) follow();
  }

  function pause() {
    cancelAnimationFrame(frame);
    frame = null;
    play.textContent = "Play";
  }

  function advance(now, last = now) {
    seek(playback.time + (speed.value * (now - last)) / 1000);
    if (playback.time < flight.duration) frame = requestAnimationFrame((next) => advance(next, now));
    else pause();
  }

  play.onclick = () => {
    if (frame !== null) return pause();
    if (playback.time >= flight.duration) seek(0);
    play.textContent = "Pause";
    frame = requestAnimationFrame(advance);
  };
  scrub.max = flight.duration;
  scrub.oninput = () => seek(scrub.valueAsNumber);
  control("player").hidden = flight.duration === 0;
  seek(flight.duration);

  const whole = [-0.008, 1.008].map((share) => share * (flight.duration || 1)); // With room for a mark at each end.
  const charts = [];
  let shown = whole;

  function zoom(range) {
    if (String(range) === String(shown)) return;
    shown = [...range];
    for (const chart of charts) Plotly.relayout(chart, { "xaxis.range": [...shown] });
  }

  report.kinds.time = {
    prepare(figure) {
      figure.layout.xaxis.range = [...shown];
    },

    drawn(figure, element) {
      const { l, r, t, b } = figure.layout.margin;
      const cursor = element.appendChild(document.createElement("div"));
      Object.assign(cursor.style, { top: `${t}px`, bottom: `${b}px` });
      cursor.className = "cursor";
      let width = element.clientWidth;

      function follow() {
        const share = (playback.time - shown[0]) / (shown[1] - shown[0]);
        cursor.hidden = share < 0 || share > 1;
        cursor.style.transform = `translateX(${l + share * (width - l - r)}px)`;
      }

      charts.push(element);
      playback.followers.push(follow);
      new ResizeObserver(() => {
        width = element.clientWidth;
        follow();
      }).observe(element);
      element.on("plotly_relayout", () => {
        zoom(element.layout.xaxis.autorange ? whole : element.layout.xaxis.range);
        follow();
      });
      element.on("plotly_doubleclick", () => zoom(whole));
      element.on("plotly_click", ({ points: [point] }) => seek(point.base ?? point.x));
    },
  };
})();
