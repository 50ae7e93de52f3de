// Draws the charts in `packed`, and switches tabs. A page's own script may put hooks in
// `report.kinds[kind]`: `prepare(figure, element)` runs before drawing, and `drawn(figure, element)` after.
"use strict";

const report = { kinds: {} };

(() => {
  const arrays = packed.arrays.map((text) => {
    const characters = atob(text);
    const bytes = new Uint8Array(characters.length).map((_, i) => characters.charCodeAt(i));
    return new Float32Array(bytes.buffer);
  });

  function unpack(value) {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(unpack);
    if ("$array" in value) return arrays[value.$array];
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, unpack(part)]));
  }

  const axis = { gridcolor: "#e9edf2", zerolinecolor: "#cfd6de", ticks: "outside", ticklen: 3, tickcolor: "#e9edf2" };
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#3c4957" };
  const template = { layout: { font, xaxis: axis, yaxis: axis, hoverlabel: { namelength: -1 } } };
  const config = { responsive: true, displaylogo: false, modeBarButtons: [["toImage"]] };
  const waiting = new Map([...document.querySelectorAll(".chart")].map((element, i) => [element, packed.figures[i]]));

  async function drawShown() {
    for (const [element, stored] of waiting) {
      if (element.closest("[hidden]")) continue;
      waiting.delete(element);
      const figure = unpack(stored);
      const hooks = report.kinds[element.dataset.kind] ?? {};
      try {
        hooks.prepare?.(figure, element);
        await Plotly.newPlot(element, figure.data, { template, ...figure.layout }, config);
        hooks.drawn?.(figure, element);
      } catch (error) {
        element.textContent = `This chart could not be drawn: ${error}`;
        console.error(error);
      }
      await new Promise((resume) => setTimeout(resume)); // Lets the browser paint between charts.
    }
  }

  const tabs = [...document.querySelectorAll(".tabs button")];

  async function show(chosen) {
    document.body.ariaBusy = "true";
    for (const tab of tabs) tab.ariaPressed = tab === chosen;
    for (const section of document.querySelectorAll("section")) {
      section.hidden = section.dataset.tab !== "" && section.dataset.tab !== chosen.textContent;
      if (!section.hidden) section.querySelectorAll(".js-plotly-plot").forEach((each) => Plotly.Plots.resize(each));
    }
    await drawShown();
    document.body.ariaBusy = "false";
  }

  for (const tab of tabs) tab.onclick = () => show(tab);
  addEventListener("DOMContentLoaded", () => show(tabs[0]));
})();
