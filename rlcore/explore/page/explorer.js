// The page's state, which is a result, its edits and a view, and the requests that keep the figure up with it.

import { Controls } from "./controls.js";
import { button, element } from "./elements.js";

const PAUSE = 100; // milliseconds for which a dragged slider rests before it cancels the work under way
const REMEMBER = 400; // before work under way goes in the address, whose changes browsers ration
const POLL = 1000; // between looks at the files on disk
const DOING = {
  loading: "Loading the libraries…",
  compiling: "Compiling a method for its first use…",
  simulating: "Simulating…",
  computing: "Computing…",
  drawing: "Drawing…",
};
const UNCHANGED = "That change does not show in this view.";
const STOPPED = "The explorer has stopped. Run rlcore explore again, and open the address that it prints.";

const $ = (selector) => document.querySelector(selector);
const tab = crypto.randomUUID();
const controls = new Controls($("#controls"), change, () => state.edits);

let state = { name: "", edits: {}, view: "" };
let listing = { results: [] };
let sent = ""; // the state that was last asked for
let running = null; // that request, until its figure or its error is shown
let latest = null; // the same, until it is replaced
let shown = null; // the state of the figure on screen, and its YAML
let orders = 0;
let pause;
let remembering;

async function* replies(order, signal) {
  const response = await fetch("compute", { method: "POST", body: JSON.stringify(order), signal });
  if (!response.ok) return yield { error: await response.text() };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

// While a slider is dragged, the figure under way is finished, so that the curves follow it.
function change(edits, dragging = false) {
  state = { ...state, edits: { ...state.edits, ...edits } };
  clearTimeout(pause);
  if (dragging && running) pause = setTimeout(catchUp, PAUSE);
  else catchUp();
}

function catchUp() {
  if (JSON.stringify(state) !== sent) draw();
}

async function draw() {
  latest?.abort();
  const [request, asked, began] = [new AbortController(), state, performance.now()];
  [latest, running, sent] = [request, request, JSON.stringify(state)];
  $("#stage").ariaBusy = true;
  clearTimeout(remembering);
  remembering = setTimeout(remember, REMEMBER);
  const finish = (status) => {
    if (running !== request) return;
    running = null;
    remember();
    $("#stage").ariaBusy = false;
    $("#progress").removeAttribute("value");
    $("#status").textContent = status;
    catchUp();
  };
  try {
    for await (const reply of replies({ ...asked, tab, number: ++orders }, request.signal)) {
      const picture = reply.figure && (await decoded(reply.figure));
      if (request !== latest) return;
      if (reply.controls && sent === JSON.stringify(state)) controls.show(reply.controls);
      if (reply.doing && running) showProgress(reply);
      if (reply.claims) showClaims(reply.claims);
      if (reply.figure) {
        // Many settings bear only on another view, which would otherwise look like a fault.
        const same = reply.figure.svg === shown?.svg && reply.figure.export.yaml !== shown.export.yaml;
        showFigure(reply.figure, picture, asked);
        finish(same ? UNCHANGED : `Drawn in ${((performance.now() - began) / 1000).toFixed(2)} s`);
      }
      if (reply.error) {
        showError(reply.error);
        finish(shown ? "The figure is that of the last good settings." : "");
      }
    }
  } catch (error) {
    if (request.signal.aborted) return;
    if (!(error instanceof TypeError)) throw error;
    showError(STOPPED);
  }
  finish("");
}

async function decoded({ svg, alt }) {
  const src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const picture = element("img", { id: "figure", src, alt });
  await picture.decode();
  URL.revokeObjectURL(src);
  return picture;
}

function showProgress({ doing, share }) {
  $("#status").textContent = DOING[doing];
  if (share) $("#progress").value = share;
  else $("#progress").removeAttribute("value");
}

function showError(message) {
  Object.assign($("#error"), { textContent: message, hidden: !message });
  controls.blame(message);
}

function showFigure(figure, picture, asked) {
  shown = { ...asked, view: figure.view, svg: figure.svg, export: figure.export };
  showError("");
  $("#figure").replaceWith(picture);
  document.documentElement.classList.toggle("dark", figure.dark);
  $("#caption").textContent = figure.caption;
  $("#notes").textContent = figure.notes.join(" ");
  $("#yaml").textContent = figure.export.yaml;
  const step = ([text, command]) => element("li", {}, text, " ", command && element("code", {}, command));
  $("#export ol").replaceChildren(...figure.export.steps.map(step));
  $("#about").hidden = false;
  $("#claims").ariaBusy = true; // they follow the figure
  for (const one of $("#downloads").children) one.disabled = false;

  const focused = document.activeElement.id;
  const view = ({ name, title }) =>
    button(name.replaceAll("_", " ") || "main figure", () => ((state = { ...state, view: name }), catchUp()), {
      id: `view:${name}`,
      title: title ?? "",
      ariaPressed: name === figure.view,
    });
  $("#views").replaceChildren(...figure.views.map(view));
  if (focused.startsWith("view:")) document.getElementById(focused)?.focus();
}

function showClaims(claims) {
  const count = (verdict) => claims.filter((claim) => claim.verdict === verdict).length;
  const undecided = count("undecided") ? `, with ${count("undecided")} undecided` : "";
  const item = ({ verdict, text, outcome }) =>
    element(
      "li",
      {},
      element("b", { className: verdict }, verdict),
      element("span", {}, text, " ", element("span", { className: "aside" }, outcome)),
    );
  Object.assign($("#claims"), { hidden: !claims.length, ariaBusy: false });
  $("#claims summary").textContent = `Claims that hold: ${count("holds")} of ${claims.length}${undecided}`;
  $("#claims ul").replaceChildren(...claims.map(item));
}

function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

// Of the figure on screen, which after an error is not that of the controls.
async function download(source) {
  const { name, edits, view } = shown;
  const format = source.dataset.format;
  if (format === "yaml") return save(shown.export.name, shown.export.yaml);
  source.ariaBusy = true;
  try {
    for await (const { file, error } of replies({ name, edits, view, download: format, tab: `${tab} ${format}` })) {
      if (file) save(file.name, Uint8Array.from(atob(file.base64), (letter) => letter.charCodeAt(0)));
      if (error) showError(error);
    }
  } catch {
    showError(STOPPED);
  }
  source.ariaBusy = false;
}

// The address holds the state, so that it survives a reload.
function remember() {
  clearTimeout(remembering);
  const query = new URLSearchParams({ ...state.edits, ...(state.view && { ":view": state.view }) });
  history.replaceState(null, "", `#${encodeURIComponent(state.name)}${query.size ? `?${query}` : ""}`);
}

function openAddress() {
  const [, spelt, query] = location.hash.match(/^#?([^?]*)(.*)/);
  const name = new URLSearchParams(`name=${spelt}`).get("name"); // decodeURIComponent throws at a stray %
  const { ":view": view = "", ...edits } = Object.fromEntries(new URLSearchParams(query));
  open({ name: name || listing.first, edits, view });
}

function open(wanted) {
  if (wanted.name !== state.name) {
    shown = null;
    controls.clear();
    showError("");
    $("#figure").hidden = $("#about").hidden = $("#claims").hidden = true;
    $("#views").replaceChildren();
    for (const one of $("#downloads").children) one.disabled = true;
  }
  state = wanted;
  $("#result").value = state.name;
  document.title = `${$("#result").selectedOptions[0]?.textContent ?? state.name} · rlcore explore`;
  draw();
}

function showResults(results) {
  const option = ({ name, title }) => element("option", { value: name }, title === name ? name : `${title} (${name})`);
  const topics = [...new Set(results.map((result) => result.topic))];
  const group = (label) => element("optgroup", { label }, ...results.filter((one) => one.topic === label).map(option));
  $("#result").replaceChildren(...topics.map(group));
  $("#result").value = state.name;
}

async function poll() {
  if (!document.hidden || !state.name) {
    const before = listing;
    try {
      listing = await (await fetch("results")).json();
    } catch {
      return showError(STOPPED);
    }
    const version = ({ results }) => results.find((result) => result.name === state.name)?.version;
    if (JSON.stringify(before) !== JSON.stringify(listing)) showResults(listing.results);
    if (!state.name) openAddress();
    else if (version(before) !== version(listing)) draw();
  }
  setTimeout(poll, POLL);
}

$("#result").onchange = () => open({ name: $("#result").value, edits: {}, view: "" });
$("#reset").onclick = () => open({ ...state, edits: {} });
for (const one of $("#downloads").children) one.onclick = () => download(one);
addEventListener("hashchange", openAddress);
poll();
