// The moving part of the 3-D view, on a canvas above Plotly's and through Plotly's camera.
// Restyling a trace would rebuild every mesh for each frame, and obstacles would hide the path.
"use strict";

function overlayVehicles(vehicles, element) {
  const LEAST_ARM_PX = 20;
  const canvas = element.appendChild(document.createElement("canvas"));
  canvas.className = "vehicles";
  const pen = canvas.getContext("2d");

  const transform = (m, v) => [0, 1, 2, 3].map((i) => m[i] * v[0] + m[4 + i] * v[1] + m[8 + i] * v[2] + m[12 + i] * v[3]);
  const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

  function rotate([w, ...u], v) {
    const t = cross(u, v).map((part) => 2 * part);
    return cross(u, t).map((part, i) => v[i] + w * t[i] + part);
  }

  // From metres to pixels; null behind the camera. Plotly has no public form of these matrices.
  function projector({ dataScale, glplot }) {
    const { model, view, projection } = glplot.cameraParams;
    const [width, height] = [element.clientWidth, element.clientHeight];
    return (point) => {
      const scaled = [...dataScale.map((scale, i) => scale * point[i]), 1];
      const [x, y, , w] = transform(projection, transform(view, transform(model, scaled)));
      return w > 0 ? [(width * (1 + x / w)) / 2, (height * (1 - y / w)) / 2] : null;
    };
  }

  // Between samples it is interpolated, and over unset ones it stays where it last was.
  function poseAt({ time, pose }, now) {
    const sample = (row) => pose.map((column) => column[row]);
    const row = time.findLastIndex((at, i) => at <= now && !isNaN(pose[0][i]));
    if (row < 0) return null;
    const [from, to] = [sample(row), sample(row + 1)];
    if (isNaN(to[0])) return { row, place: from.slice(0, 3), turn: from.slice(3) };
    const share = (now - time[row]) / (time[row + 1] - time[row]);
    const sign = [3, 4, 5, 6].reduce((sum, i) => sum + from[i] * to[i], 0) < 0 ? -1 : 1;
    const mixed = from.map((part, i) => part + share * ((i < 3 ? 1 : sign) * to[i] - part));
    const length = Math.hypot(...mixed.slice(3));
    return { row, place: mixed.slice(0, 3), turn: mixed.slice(3).map((part) => part / length) };
  }

  function stroke(pixels, colour, width, halo = 2.5) {
    pen.beginPath();
    pixels.forEach((pixel, i) => pixel && (pixels[i - 1] ? pen.lineTo(...pixel) : pen.moveTo(...pixel)));
    for (const [strokeStyle, lineWidth] of [["white", width + halo], [colour, width]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).stroke();
    }
  }

  function write(text, [x, y], colour) {
    const half = pen.measureText(text).width / 2 + 4;
    const inside = x > 0 && x < element.clientWidth ? Math.min(Math.max(x, half), element.clientWidth - half) : x;
    Object.assign(pen, { strokeStyle: "white", lineWidth: 4, fillStyle: colour }).strokeText(text, inside, y);
    pen.fillText(text, inside, y);
  }

  function drawVehicle({ name, colour, arm, disc, rotors }, { place, turn }, project) {
    const centre = project(place);
    if (!centre) return;
    if (!arm) { // A boat, as a stroke along its hull.
      const ends = [-4, 4].map((x) => project(rotate(turn, [x, 0, 0]).map((part, i) => place[i] + part)));
      stroke(ends, colour, 8);
      return write(name, [centre[0], centre[1] + 24], colour);
    }
    const armPixels = [0, 1, 2].map((axis) => {
      const tip = project(place.map((part, i) => part + (i === axis ? arm : 0))) ?? centre;
      return Math.hypot(tip[0] - centre[0], tip[1] - centre[1]);
    });
    const size = arm * Math.max(1, LEAST_ARM_PX / Math.max(...armPixels));
    const body = (...point) => project(rotate(turn, point).map((part, i) => place[i] + size * part));
    stroke([centre, project([place[0], place[1], 0])], "#8794a1", 1, 0);
    stroke(rotors.flatMap((rotor) => [centre, body(...rotor), null]), "#1c2733", 2.5);
    for (const [x, y, z] of [...rotors].sort((a, b) => a[2] - b[2] || a[0] - b[0])) {
      const angles = Array.from({ length: 21 }, (_, i) => (Math.PI * i) / 10);
      stroke(angles.map((a) => body(x + disc * Math.cos(a), y + disc * Math.sin(a), z + 0.08)), "#1c2733", 1.5, 1.5);
      Object.assign(pen, { fillStyle: x > 0 ? colour : "#ffffff99" }).fill();
    }
    stroke([centre, body(0, 0, 0.9)], "#1c2733", 1.5, 1.5);
    write(name, [centre[0], centre[1] + 36], colour);
  }

  // A lead has no known shape, so it is a dot with a stub along its heading.
  function drawLead({ name, colour }, { place, turn }, project) {
    const centre = project(place);
    const nose = project(rotate(turn, [0.1, 0, 0]).map((part, i) => place[i] + part));
    if (!centre || !nose) return;
    const length = Math.hypot(nose[0] - centre[0], nose[1] - centre[1]) || 1;
    stroke([centre, project([place[0], place[1], 0])], "#8794a1", 1, 0);
    stroke([centre, centre.map((part, i) => part + (LEAST_ARM_PX * (nose[i] - part)) / length)], colour, 3);
    stroke([centre, [centre[0] + 0.1, centre[1]]], colour, 13);
    write(name, [centre[0], centre[1] - 16], colour);
  }

  function drawFailure({ place, text }, project) {
    const centre = project(place);
    if (!centre) return;
    const [x, y] = centre;
    stroke([[x - 7, y - 7], [x + 7, y + 7], null, [x - 7, y + 7], [x + 7, y - 7]], "#c62828", 3.5);
    write(text, [x, y - 30], "#c62828");
  }

  let [lastCamera, lastTime, paths] = [null, null, []];

  function draw() {
    requestAnimationFrame(draw);
    const scene = element._fullLayout.scene._scene;
    if (!scene?.glplot) return; // Without WebGL, Plotly shows its own notice.
    const size = [element.clientWidth, element.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    const { model, view, projection } = scene.glplot.cameraParams;
    const camera = String([model, view, projection, scene.dataScale, size]);
    if (camera === lastCamera && playback.time === lastTime) return;
    const project = projector(scene);
    if (camera !== lastCamera) {
      paths = vehicles.map(({ pose: [x, y, z] }) => Array.from(x, (_, i) => project([x[i], y[i], z[i]])));
      [canvas.width, canvas.height] = size;
      pen.scale(devicePixelRatio, devicePixelRatio);
      const font = `600 13px ${getComputedStyle(element).fontFamily}`;
      Object.assign(pen, { lineJoin: "round", lineCap: "round", textAlign: "center", font });
    }
    [lastCamera, lastTime] = [camera, playback.time];

    pen.clearRect(0, 0, element.clientWidth, element.clientHeight);
    const poses = vehicles.map((vehicle) => poseAt(vehicle, playback.time));
    poses.forEach((pose, i) => pose && stroke([...paths[i].slice(0, pose.row + 1), project(pose.place)], vehicles[i].colour, 3));
    poses.forEach((pose, i) => pose && (vehicles[i].arm ? drawVehicle : drawLead)(vehicles[i], pose, project));
    for (const { failure } of vehicles) if (failure) drawFailure(failure, project);
  }

  draw();
}
