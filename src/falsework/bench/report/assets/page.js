// The browser of items. Text reaches the page only as text nodes, through `element`.

const PAGE_SIZE = 50;
const FILTERS = {
  run: "Run",
  language: "Language",
  model: "Model",
  strategy: "Strategy",
  ending: "Outcome",
  status: "Status",
  difficulty: "Difficulty",
  category: "Bug type",
};
const STREAMS = { S: "Scaffold", A: "Analytic", I: "Integration" };
const DIFF_LINES = { "+": "added", "-": "removed", "@": "hunk" };
// Control characters, and the marks that would show code in another order than it runs.
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const byId = (id) => document.getElementById(id);
const chosen = new Map();
let jobs = [];
let matches = [];
let first = 0;
let current = null;

function visible(text) {
  const spell = (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replace(INVISIBLE, spell);
}

function element(tag, className, children = []) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of [children].flat(2)) {
    if (child) made.append(typeof child === "string" ? visible(child) : child);
  }
  return made;
}

function unpack(parcel) {
  const bytes = Uint8Array.from(atob(parcel.textContent), (each) => each.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

async function readJobs() {
  const parcels = [...document.querySelectorAll("script.rows")].map(async (parcel) =>
    (await unpack(parcel)).map((job, place) => ({
      ...job,
      place,
      details: parcel.nextElementSibling,
      words: `${job.problem} ${job.item}`.toLowerCase(),
    })),
  );
  // By item, so that the strategies' answers to one bug stand together.
  const order = new Intl.Collator("en", { numeric: true });
  const all = (await Promise.all(parcels)).flat();
  return all.sort((one, other) => order.compare(one.words, other.words));
}

function addFilter(key, title) {
  const values = [...new Set(jobs.map((job) => job[key]))].filter(Boolean).sort();
  if (values.length < 2) return;
  const options = ["All", ...values].map((value) => element("option", "", value));
  const select = element("select", "", options);
  select.name = key;
  select.addEventListener("change", () => {
    if (select.selectedIndex) chosen.set(key, values[select.selectedIndex - 1]);
    else chosen.delete(key);
    filter();
  });
  byId("filters").append(element("label", "", [title, select]));
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const wanted = [...chosen];
  matches = jobs.filter(
    (job) =>
      wanted.every(([key, value]) => job[key] === value) &&
      words.every((word) => job.words.includes(word)),
  );
  showPage(0);
}

function showPage(start) {
  first = start;
  const shown = matches.slice(first, first + PAGE_SIZE);
  const [from, to, all] = [first + 1, first + shown.length, matches.length].map((count) =>
    count.toLocaleString("en"),
  );
  byId("count").textContent = shown.length ? `${from}–${to} of ${all} jobs` : "No job matches";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_SIZE >= matches.length;
  byId("jobs").replaceChildren(...shown.map(listEntry));
  byId("jobs").scrollTop = 0;
  current = null;
  byId("job").replaceChildren();
  byId("jobs").firstChild?.click();
}

function badge(job) {
  const wrong = job.ending === "rejected" && job.status === "fixed";
  return element("span", `badge ${job.ending}`, wrong ? "wrong claim" : job.ending);
}

function listEntry(job) {
  const about = element("small", "", `${job.strategy} · ${job.model} · ${job.item}`);
  const button = element("button", "", [element("span", "", job.problem), badge(job), about]);
  button.addEventListener("click", async () => {
    byId("jobs").querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    current = job;
    const details = (await unpack(job.details))[job.place];
    if (current !== job) return;
    byId("job").replaceChildren(element("div", "", jobView(job, details)));
    byId("job").scrollTop = 0;
  });
  return button;
}

function jobView(job, details) {
  const about = [job.strategy, job.model, job.item, job.difficulty, job.category, job.run];
  const facts = Object.entries(details.facts).map(([name, fact]) =>
    element("div", "", [element("dt", "", name), element("dd", "", fact)]),
  );
  const programs = [
    folded("Buggy program", element("pre", "", details.buggy)),
    details.code !== null && folded("Judged program", element("pre", "", details.code)),
  ];
  return [
    element("h3", "", [job.problem, badge(job)]),
    element("p", "facts", about.filter(Boolean).join(" · ")),
    element("dl", "", facts),
    details.messages.map((text) => element("pre", "warning", text)),
    titled("Diff", [diffView(details), ...programs]),
    titled("Streams", details.steps.map(stepView)),
    titled("Requests and replies", details.exchanges.map(exchangeView)),
  ];
}

function titled(title, parts) {
  return parts.length ? [element("h4", "", title), ...parts] : [];
}

function folded(title, body) {
  return element("details", "", [element("summary", "", title), body]);
}

function diffView({ code, diff }) {
  if (code === null) return element("p", "facts", "There is no program.");
  if (!diff.length) return element("p", "facts", "No line changed, trailing spaces aside.");
  return element("pre", "diff", diff.map((line) => element("span", DIFF_LINES[line[0]], line)));
}

function stepName(name) {
  return /^[SAI]\d/.test(name) ? `${STREAMS[name[0]]} ${name}` : name;
}

function stepView(step) {
  const name = element("b", "", stepName(step.name));
  const title = [name, step.ran ? ": " : " (not run): ", step.summary];
  if (!step.output) return element("div", "step", title);
  return folded(title, element("pre", "", step.output));
}

function exchangeView(exchange, index) {
  const turns = [...exchange.messages, { role: "reply", content: exchange.reply }];
  const body = turns.flatMap((turn) => [
    element("h5", "", turn.role),
    element("pre", "", turn.content),
  ]);
  const title = `${index + 1}. ${stepName(exchange.step) || "Request"}`;
  return folded(exchange.cutOff ? `${title} (cut off)` : title, body);
}

function moveWithArrows(event) {
  const { previousElementSibling: ArrowUp, nextElementSibling: ArrowDown } = event.target;
  const neighbour = { ArrowUp, ArrowDown }[event.key];
  if (!neighbour || event.target === event.currentTarget) return;
  event.preventDefault();
  neighbour.focus();
  neighbour.click();
}

jobs = await readJobs();
for (const [key, title] of Object.entries(FILTERS)) addFilter(key, title);
byId("search").addEventListener("input", filter);
byId("previous").addEventListener("click", () => showPage(first - PAGE_SIZE));
byId("next").addEventListener("click", () => showPage(first + PAGE_SIZE));
byId("jobs").addEventListener("keydown", moveWithArrows);
filter();
