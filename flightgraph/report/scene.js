// The still part of the 3-D view: spheres as meshes, and cameras that fit the scene.
"use strict";

(() => {
  const TRIANGLES = 50000; // For each group of spheres; more spheres get coarser.
  const FILLED = 0.82 * Math.tan(Math.PI / 8); // Of Plotly's 45° field of view; the rest is for labels.
  const CAMERAS = { Oblique: [-110, 32], Top: [-90, 89.9], Side: [-90, 2] }; // Azimuth and elevation, degrees.

  function mesh({ rows, ...style }) {
    const count = rows.length / 4;
    const rings = Math.min(Math.max(Math.floor(Math.sqrt(TRIANGLES / count / 4)), 3), 16);
    const around = 2 * rings;
    const [x, y, z, i, j, k] = [[], [], [], [], [], []];
    const face = (a, b, c) => (i.push(a), j.push(b), k.push(c));
    for (let row = 0; row < rows.length; row += 4) {
      const [cx, cy, cz, radius] = rows.subarray(row, row + 4);
      const first = x.length;
      const vertex = (ring, step) =>
        first + (ring === 0 ? 0 : 1 + (ring - 1) * around + (ring === rings ? 0 : step % around));
      for (let ring = 0; ring <= rings; ring++) {
        const polar = (Math.PI * ring) / rings;
        for (let step = 0; step < (ring % rings ? around : 1); step++) {
          const azimuth = (Math.PI * step) / rings;
          x.push(cx + radius * Math.sin(polar) * Math.cos(azimuth));
          y.push(cy + radius * Math.sin(polar) * Math.sin(azimuth));
          z.push(cz + radius * Math.cos(polar));
          if (ring % rings === 0) continue;
          face(vertex(ring - 1, step + 1), vertex(ring, step), vertex(ring, step + 1));
          face(vertex(ring, step), vertex(ring + 1, step), vertex(ring, step + 1));
        }
      }
    }
    const lighting = { ambient: 0.6, diffuse: 0.6, specular: 0.1, vertexnormalsepsilon: 0, facenormalsepsilon: 0 };
    return { type: "mesh3d", x, y, z, i, j, k, lighting, hoverinfo: "skip", showlegend: true, ...style };
  }

  // The nearest camera in that direction which sees every corner of the scene.
  function camera(angles, size, element) {
    const [azimuth, elevation] = angles.map((degrees) => (degrees * Math.PI) / 180);
    const [ca, sa, ce, se] = [Math.cos(azimuth), Math.sin(azimuth), Math.cos(elevation), Math.sin(elevation)];
    const [back, right, up] = [[ca * ce, sa * ce, se], [-sa, ca, 0], [-ca * se, -sa * se, ce]];
    const widening = element.clientWidth / element.clientHeight;
    const corners = Array.from({ length: 8 }, (_, corner) =>
      [size.x, size.y, size.z].map((side, axis) => side * (((corner >> axis) & 1) - 0.5)),
    );
    const dot = (a, b) => a.reduce((sum, part, axis) => sum + part * b[axis], 0);
    const needed = (offset) => Math.max(...corners.map((corner) => dot(corner, back) + offset(corner) / FILLED));
    const [above, below] = [1, -1].map((sign) => needed((corner) => sign * dot(corner, up)));
    const distance = Math.max((above + below) / 2, needed((corner) => Math.abs(dot(corner, right)) / widening));
    const center = up.map((part) => (part * FILLED * (above - below)) / 2);
    const named = ([x, y, z]) => ({ x, y, z });
    return { eye: named(center.map((part, i) => part + distance * back[i])), center: named(center), up: named([0, 0, 1]) };
  }

  report.kinds.scene = {
    prepare(figure, element) {
      figure.data.push(...figure.spheres.map(mesh));
      figure.layout.scene.camera = camera(CAMERAS.Oblique, figure.layout.scene.aspectratio, element);
    },

    drawn(figure, element) {
      overlayVehicles(figure.vehicles, element);
      const buttons = element.appendChild(document.createElement("div"));
      buttons.className = "cameras";
      for (const [name, angles] of Object.entries(CAMERAS)) {
        const button = buttons.appendChild(document.createElement("button"));
        button.textContent = name;
        button.onclick = () =>
          Plotly.relayout(element, { "scene.camera": camera(angles, figure.layout.scene.aspectratio, element) });
      }
    },
  };
})();
