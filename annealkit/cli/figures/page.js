// Draws `given`, which page.py writes. Text goes in by textContent, or through `plain` to Plotly.
"use strict";

const MOST_AS_SVG = 3000; // points; more are drawn by WebGL
const MOST_VALUES_SHOWN = 20; // of a row's features
const MOST_FOUND = 500; // rows that are ringed
const SYMBOLS = ["circle", "square", "diamond", "cross"]; // the filled ones that 3-D plots have too
const CAMERA = { eye: { x: 1.6, y: 1.6, z: 1.3 } }; // far enough to show the names of the axes
const LONGEST_ENTRY = 40; // characters in the legend

const element = (selector) => document.querySelector(selector);
const given = JSON.parse(element("#given").textContent);
const [plot, box] = [element("#plot"), element("#row")];

function unpacked(text, Kind = Float64Array) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Kind(bytes.buffer);
}

// Plotly reads some tags and entities in any text.
function plain(text) {
  const cut = text.length > LONGEST_ENTRY ? `${text.slice(0, LONGEST_ENTRY - 11)}…${text.slice(-10)}` : text;
  return cut.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

const points = given.points.map((axis) => unpacked(axis));
const rowNumbers = unpacked(given.rowNumbers, Int32Array);
const values = unpacked(given.values);
const colourings = given.colourings.map((each) =>
  each.codes ? { ...each, codes: unpacked(each.codes, Int32Array) } : { ...each, values: unpacked(each.values) });
const allRows = Array.from(rowNumbers.keys());
const solid = points.length === 3;
const markSize = Math.max(2.5, 9 * Math.min(1, (200 / allRows.length) ** 0.25)) * (solid ? 0.55 : 1);
const names = given.texts.find(([column]) => column === given.nameColumn)?.[1];
const nameOf = (row) => (names ? names[row] : `row ${rowNumbers[row]}`);
const shown = (value) => (Number.isNaN(value) ? "" : String(Number(value.toPrecision(12))));

const look = (index) => ({ color: given.palette[index], symbol: SYMBOLS[index % SYMBOLS.length] });

function trace(rows, marker, name) {
  const along = (axis) => Float64Array.from(rows, (row) => (points[axis] ? points[axis][row] : 0));
  return {
    type: solid ? "scatter3d" : allRows.length > MOST_AS_SVG ? "scattergl" : "scatter",
    x: along(0), y: along(1), ...(solid && { z: along(2) }),
    customdata: Int32Array.from(rows),
    mode: "markers", marker: { size: markSize, ...marker },
    hoverinfo: "none", showlegend: name !== undefined, name: plain(name ?? ""),
  };
}

function tracesOf(colouring) {
  if (!colouring) return [trace(allRows, { color: given.palette[0] })];
  if (colouring.values) {
    const lacks = (row) => Number.isNaN(colouring.values[row]);
    const known = allRows.filter((row) => !lacks(row));
    const color = Float64Array.from(known, (row) => colouring.values[row]);
    const colorbar = { title: { text: plain(colouring.title), side: "right" }, thickness: 14 };
    return [
      trace(allRows.filter(lacks), { color: given.noValue }),
      trace(known, { color, colorscale: given.scale, showscale: true, colorbar }),
    ];
  }
  // Too many groups for a legend get a trace for each colour.
  const listed = colouring.names.length <= given.mostInLegend;
  const members = (listed ? colouring.names : given.palette).map(() => []);
  colouring.codes.forEach((code, row) => members[listed ? code : colouring.colours[code]].push(row));
  return members.map((rows, index) =>
    trace(rows, look(listed ? colouring.colours[index] : index), listed ? colouring.names[index] : undefined));
}

function foundRows() {
  const wanted = element("#find").value.trim().toLowerCase();
  const any = (test) => (row) =>
    test(nameOf(row).toLowerCase()) || given.texts.some(([, cells]) => test(cells[row].toLowerCase()));
  const rows = wanted ? allRows.filter(any((text) => text.includes(wanted))) : [];
  const exact = rows.filter(any((text) => text === wanted));
  const found = exact.length ? exact : rows;
  element("#found").textContent = wanted && `${found.length.toLocaleString("en")} found`;
  return found.slice(0, MOST_FOUND);
}

let traces = [];

function draw() {
  const choice = element("#colour").selectedIndex;
  const axis = (index) => ({ title: { text: plain(given.axes[index] ?? "") }, zeroline: false });
  const rings = trace(foundRows(), { symbol: "circle-open", size: solid ? 10 : 18, color: "#D00", line: { width: 2 } });
  const layout = {
    ...(solid
      ? { scene: { xaxis: axis(0), yaxis: axis(1), zaxis: axis(2), aspectmode: "data", camera: CAMERA, uirevision: 1 } }
      : { xaxis: axis(0), yaxis: { ...axis(1), scaleanchor: "x" } }),
    legend: { title: { text: plain(colourings[choice]?.title ?? "") }, itemsizing: "constant", uirevision: choice + 1 },
    margin: { t: 30, b: solid ? 0 : 45, l: solid ? 0 : 60 }, hovermode: "closest", uirevision: 1,
  };
  // Only these buttons, since one of Plotly's own would send the data to its makers.
  const buttons = solid ? ["orbitRotation", "tableRotation", "pan3d", "resetCameraDefault3d"]
    : ["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"];
  const config = {
    modeBarButtons: [[...buttons, "toImage"]], showSendToCloud: false, displaylogo: false,
    displayModeBar: true, scrollZoom: true, responsive: true,
  };
  return Plotly.react(plot, [...traces, { ...rings, hoverinfo: "skip" }], layout, config);
}

function recolour() {
  traces = tracesOf(colourings[element("#colour").selectedIndex]);
  return draw();
}

function describe(row) {
  const lines = new Map(given.texts.filter(([column]) => column !== given.nameColumn)
    .map(([column, cells]) => [column, cells[row]]));
  for (const each of colourings.filter(({ title }) => !lines.has(title))) {
    lines.set(each.title, each.codes ? each.names[each.codes[row]] : shown(Number(each.values[row].toPrecision(3))));
  }
  // Of many features, as in a table of species, the zeros say least.
  const many = given.featureCount > MOST_VALUES_SHOWN;
  const features = given.features.map((name, column) => [name, values[row * given.features.length + column]])
    .filter(([, value]) => !many || value !== 0).slice(0, MOST_VALUES_SHOWN);
  box.replaceChildren();
  add(box, "strong", nameOf(row));
  const table = add(box, "table");
  for (const cells of [...lines, ...features.map(([name, value]) => [name, shown(value)])]) {
    const line = add(table, "tr");
    cells.forEach((text) => add(line, "td", text));
  }
  const others = given.featureCount - features.length;
  if (others) add(box, "div", `and ${others.toLocaleString("en")} more features`);
  box.hidden = false;
  follow();
}

let pointer = { clientX: 0, clientY: 0 };

function follow(event = pointer) {
  pointer = event;
  const [x, y, gap] = [event.clientX, event.clientY, 14];
  box.style.left = `${Math.max(x + gap + box.offsetWidth < innerWidth ? x + gap : x - gap - box.offsetWidth, 0)}px`;
  box.style.top = `${Math.max(Math.min(y + gap, innerHeight - box.offsetHeight), 0)}px`;
}

document.title = element("h1").textContent = given.title;
const help = solid ? "Drag to turn the map, and scroll to zoom." : "Drag or scroll to zoom, and double-click to go back.";
for (const note of [`${help} Point at a row for its values.`, ...given.notes]) add(element("footer"), "p", note);
for (const { title } of colourings) add(element("#colour"), "option", title);
add(element("#colour"), "option", "nothing");
element("#colour").addEventListener("change", recolour);
element("#find").addEventListener("input", draw);
document.addEventListener("mousemove", follow, true);
recolour().then(() => {
  plot.on("plotly_hover", ({ points: [point] }) => describe(point.data.customdata[point.pointNumber]));
  plot.on("plotly_unhover", () => (box.hidden = true));
  document.body.dataset.ready = "yes";
});
