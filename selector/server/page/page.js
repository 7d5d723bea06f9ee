// Whatever comes from the model or the user goes in as a text node, and never as markup.

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const LOUD = ["no-better-than-guessing", "leak"];
const SHOWN_CLASSES = 6;
const REASONS = 5;

const byId = (id) => document.getElementById(id);
const percent = (share) => (share > 0.999 ? "over 99.9%" : share < 0.001 ? "under 0.1%" : `${(100 * share).toFixed(1)}%`);

let token = "";
let shownModel = null;
let controls = new Map();

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const noticeBox = ({ code, message }) => make("p", { className: `notice ${LOUD.includes(code) ? "loud" : ""}` }, message);
const errorBox = (error) => make("p", { className: "notice loud" }, error.message);

function askForToken() {
  document.querySelector("main").hidden = true;
  byId("sign-in").hidden = false;
  byId("token").focus();
}

async function ask(route, options = {}) {
  // A header holds bytes, so a token in another script goes as its UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(token));
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${bytes}` }) };
  const response = await fetch(route, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Ask whoever runs it.");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    askForToken();
    throw new Error(token && "That token is not right.");
  }
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.error?.message ?? `The server refused the request (${response.status}).`);
}

function control(input, number) {
  if (input.kind === "text") return [make("textarea", { rows: 3 })];
  if (input.kind === "date") return [make("input", {}), make("small", {}, `a date, such as ${input.example}`)];
  if (input.kind === "number") {
    const [low, high] = input.usual;
    return [make("input", {}), make("small", {}, low === high ? `usually ${low}` : `usually ${low} to ${high}`)];
  }
  const sorted = input.choices.toSorted((a, b) => a.localeCompare(b, undefined, { numeric: true }));
  const options = sorted.map((value) => make("option", { value }, value));
  if (!input.has_others) return [make("select", {}, make("option", { value: "" }), ...options)];
  const box = make("input", {});
  box.setAttribute("list", `choices-${number}`);
  return [box, make("datalist", { id: `choices-${number}` }, ...options), make("small", {}, "choose one, or type another")];
}

function showForm(inputs) {
  const earlier = controls;
  const fields = document.createDocumentFragment();
  controls = new Map();
  inputs.forEach((input, number) => {
    const [box, ...hints] = control(input, number);
    Object.assign(box, { id: `field-${number}`, value: earlier.get(input.name)?.value ?? "" });
    if (hints.length) box.setAttribute("aria-describedby", (hints.at(-1).id = `hint-${number}`));
    controls.set(input.name, box);
    fields.append(make("div", { className: input.kind }, make("label", { htmlFor: box.id }, input.name), box, ...hints));
  });
  byId("fields").replaceChildren(fields);
}

async function showModel() {
  const response = await ask("model");
  const model = await response.json();
  const labels = Object.keys(model.classes);
  const named = labels.slice(0, SHOWN_CLASSES).join(", ");
  const others = labels.length > SHOWN_CLASSES ? ` and ${labels.length - SHOWN_CLASSES} more` : "";
  const notices = new Map(model.notices.map((notice) => [notice.code, notice]));
  const cutoff = model.decision?.threshold == null ? [] : [make("p", { className: "quiet" }, model.decision.text)];
  shownModel = response.headers.get("X-Classify-Model");
  document.title = document.querySelector("h1").textContent = `Predicting “${model.target}”`;
  byId("about").textContent = `It answers one of: ${named}${others}. It learned from ${model.rows.toLocaleString("en")} rows.`;
  byId("verdict").textContent = model.verdict;
  byId("verdict").classList.toggle("loud", LOUD.some((code) => notices.has(code)));
  const doubts = ["few-rows", "small-classes", "score-outdated"].filter((code) => notices.has(code));
  byId("model-notices").replaceChildren(...cutoff, ...doubts.map((code) => noticeBox(notices.get(code))));
  showForm(model.inputs);
  byId("sign-in").hidden = true;
  document.querySelector("main").hidden = false;
}

// The model may have been replaced since the page was opened.
async function followModel() {
  const response = await ask("model", { method: "HEAD" });
  if (response.headers.get("X-Classify-Model") !== shownModel) await showModel();
}

function probabilityBars(probabilities) {
  const bars = Object.entries(probabilities)
    .toSorted((a, b) => b[1] - a[1])
    .map(([label, value]) => {
      const bar = make("meter", { value, ariaLabel: label });
      return make("div", { className: "probability" }, make("span", {}, label), percent(value), bar);
    });
  const rest = bars.splice(SHOWN_CLASSES);
  return rest.length ? [...bars, make("details", {}, make("summary", {}, `${rest.length} less likely`), ...rest)] : bars;
}

async function answerRow() {
  await followModel();
  const body = JSON.stringify(Object.fromEntries([...controls].map(([name, box]) => [name, box.value])));
  const response = await ask(`predict?reasons=${REASONS}`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  const answer = await response.json();
  const empty = [...controls.values()].filter((box) => !box.value.trim()).length;
  const reasons = answer.reasons.map((reason) => make("li", {}, reason));
  const isLikeliest = answer.confidence >= Math.max(...Object.values(answer.probabilities));
  const aboutTheCutoff = make("p", { className: "quiet" }, "It is not the likeliest class: the model's cut-off favours it.");
  const strength = make("small", {}, "A larger number in brackets is a stronger push.");
  return [
    make("h2", {}, "Answer"),
    make("p", { id: "prediction" }, answer.prediction ?? "Not sure enough to say"),
    ...(isLikeliest ? [] : [aboutTheCutoff]),
    ...(empty ? [noticeBox({ message: `${empty} of ${controls.size} fields were left empty.` })] : []),
    ...answer.notices.map(noticeBox),
    ...probabilityBars(answer.probabilities),
    ...(reasons.length ? [make("h3", {}, "What spoke for it"), make("ul", { id: "reasons" }, ...reasons), strength] : []),
  ];
}

async function answerFile(file) {
  await followModel();
  const isWorkbook = /\.(xls[xmb]?|ods)$/i.test(file.name);
  const headers = { "Content-Type": "application/octet-stream", Accept: isWorkbook ? XLSX : "text/csv" };
  const response = await ask("predict?keep=*", { method: "POST", headers, body: file });
  // Excel reads a CSV file as UTF-8 only if it starts with this mark.
  const content = new Blob([isWorkbook ? "" : "\ufeff", await response.blob()], { type: headers.Accept });
  const download = `${file.name.replace(/\.[^.]*$/, "")}-predictions.${isWorkbook ? "xlsx" : "csv"}`;
  const link = make("a", { href: URL.createObjectURL(content), download }, download);
  link.click();
  return [make("p", {}, "Saved as ", link), ...JSON.parse(response.headers.get("X-Classify-Notices")).map(noticeBox)];
}

// Only the latest request for a place may fill it.
const latest = new Map();
async function fill(place, work) {
  const turn = work();
  latest.set(place, turn);
  const parts = await turn.catch((error) => (error.message ? [errorBox(error)] : []));
  if (latest.get(place) === turn) place.replaceChildren(...(parts ?? []));
}

function takeFiles(files) {
  const [file, another] = files;
  if (!file) return;
  URL.revokeObjectURL(byId("download").querySelector("a")?.href);
  byId("download").replaceChildren(make("p", { className: "quiet" }, `Working on ${file.name}…`));
  fill(byId("download"), () => (another ? Promise.reject(new Error("Drop one file at a time.")) : answerFile(file)));
  byId("file").value = "";
  byId("download").scrollIntoView({ block: "nearest" });
}

byId("sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  token = byId("token").value.trim();
  await fill(byId("trouble"), showModel);
  controls.values().next().value?.focus();
});
byId("row").addEventListener("submit", async (event) => {
  event.preventDefault();
  await fill(byId("answer"), answerRow);
  byId("answer").scrollIntoView({ block: "nearest" });
});
byId("file").addEventListener("change", (event) => takeFiles(event.target.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  // Anywhere on the page, since a near miss would open the file in place of it.
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") takeFiles(event.dataTransfer.files);
  });
}
fill(byId("trouble"), showModel);
