// Shows Datasette's pages inside ours. Its address is what follows the # in ours.
const SLOW = 20_000;
const status = document.getElementById("status");
const view = document.getElementById("datasette");
const progress = document.querySelector("#waiting progress");
const retry = document.getElementById("retry");
const waiting = new Map();
let worker,
  slow,
  asked = 0,
  shown = 0;

function settle() {
  clearTimeout(slow);
  status.hidden = progress.parentElement.hidden = true;
}

function fail(reason) {
  clearTimeout(slow);
  progress.hidden = true;
  status.hidden = retry.hidden = progress.parentElement.hidden = false;
  status.className = "banner";
  status.textContent =
    `The explorer could not load: ${reason}. The other pages work without it, ` +
    "and the database can be downloaded below.";
}

function ask(path) {
  return new Promise((resolve, reject) => {
    waiting.set(++asked, (reply) => {
      reply.error ? reject(new Error(reply.error)) : resolve(reply);
    });
    worker.postMessage({ id: asked, path });
  });
}

const current = () => (/^#\/(?!\/)/.test(location.hash) ? location.hash.slice(1) : "/ledger");

// Datasette believes that it is at localhost.
function inside(address, base) {
  const url = new URL(address, `http://localhost${base}`);
  return url.origin === "http://localhost" ? url.pathname + url.search : null;
}

const isDownload = (path) => /\.(csv|json)$/.test(path.split("?")[0]);

// The site's own copy of a row's page, linked from the row's first cell too, where it is in view.
function linkToPages(page, path) {
  const listsClaims = /^\/ledger\/(unexpected|stale_docstrings)(\?|$)/.test(path);
  for (const cell of listsClaims ? page.querySelectorAll("td.col-id") : []) {
    const id = cell.textContent.trim();
    const href = `claims/${encodeURIComponent(id)}.html`;
    cell.replaceChildren(Object.assign(page.createElement("a"), { href, textContent: id }));
  }
  for (const cell of page.querySelectorAll("td.col-permalink")) {
    const address = cell.querySelector("a[href]")?.getAttribute("href") ?? cell.textContent.trim();
    const href = address.match(
      /(?:^|\/)((?:claims|entries|vendors)\/[\w.-]+\.html|issues\.html)$/,
    )?.[1];
    if (!href) continue;
    const link = (textContent) => Object.assign(page.createElement("a"), { href, textContent });
    cell.replaceChildren(link(href));
    if (cell.cellIndex)
      cell.parentElement.cells[0].append(page.createElement("br"), link("Open its page"));
  }
}

function adapt(page, path) {
  const unwanted = "script, style, link, iframe, img, svg, .page-header details";
  for (const node of page.querySelectorAll(unwanted)) node.remove();
  for (const link of page.querySelectorAll("a[href]")) {
    const address = link.getAttribute("href");
    if (address.startsWith("#")) continue;
    const target = URL.canParse(address, "http://localhost") && inside(address, path);
    if (target === "/ledger.db") link.href = "ledger.db";
    else if (target) link.href = `#${target}`;
    else if (!/^https?:/i.test(address)) link.removeAttribute("href");
  }
  linkToPages(page, path);
  for (const cross of page.querySelectorAll("a.cross")) cross.textContent = "remove";
  // Downloads are always whole.
  page.querySelector("[name=_stream]")?.closest("label").remove();
  for (const node of page.querySelectorAll("[style]")) node.removeAttribute("style");
  for (const field of page.querySelectorAll(
    "select, textarea, input:not([type=hidden], [type=submit])",
  )) {
    if (!field.labels.length) field.ariaLabel = field.name.replaceAll("_", " ").trim();
  }
  for (const list of page.querySelectorAll(".column-descriptions")) {
    const folded = page.createElement("details");
    list.replaceWith(folded);
    folded.append(
      Object.assign(page.createElement("summary"), { textContent: "What the columns mean" }),
      list,
    );
  }
  for (const button of page.querySelectorAll("button[hidden], #sql-format")) button.remove();
  for (const scroller of page.querySelectorAll(".table-wrapper, pre")) scroller.tabIndex = 0;
  return [...page.querySelectorAll("p.crumbs, section.content")];
}

function moveTo(node) {
  if (!node.hasAttribute("tabindex")) node.tabIndex = -1;
  node.focus({ preventScroll: true });
  node.scrollIntoView();
}

async function show() {
  const turn = ++shown;
  view.ariaBusy = "true";
  const reply = await ask(current());
  if (turn !== shown) return;
  if (reply.type.includes("html")) {
    // Styles would be refused by our content policy, loudly, even in a document that is never shown.
    const html = reply.text
      .replace(/<style>.*?<\/style>/gs, "")
      .replace(/(<\w[^<>]*?) style="[^"]*"/g, "$1");
    view.replaceChildren(...adapt(new DOMParser().parseFromString(html, "text/html"), reply.path));
  } else {
    view.replaceChildren(
      Object.assign(document.createElement("pre"), { textContent: reply.text, tabIndex: 0 }),
    );
  }
  history.replaceState(null, "", `#${reply.path}`);
  view.ariaBusy = "false";
  settle();
  const isLaterPage = new URLSearchParams(reply.path.split("?")[1]).has("_next");
  const rows = isLaterPage && view.querySelector(".table-wrapper");
  if (rows) moveTo(rows);
  else if (view.getBoundingClientRect().top < 0) moveTo(view);
}

async function download(path) {
  const reply = await ask(path);
  if (!reply.ok) {
    const reason = reply.type.includes("json") ? JSON.parse(reply.text).error : reply.text;
    status.hidden = false;
    status.className = "banner";
    status.textContent = `Nothing was downloaded: ${reason}`;
    return moveTo(status);
  }
  settle();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([reply.text], { type: reply.type }));
  link.download = path.split("?")[0].split("/").pop();
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 120_000);
}

const reporting = (work) => work.catch((error) => fail(error.message));

document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#']")?.getAttribute("href").slice(1);
  if (!target) return;
  if (isDownload(target)) {
    event.preventDefault();
    reporting(download(target));
  } else if (!target.startsWith("/")) {
    // A place on this page. Following the link would lose Datasette's address.
    event.preventDefault();
    moveTo(document.getElementById(target) ?? view);
  }
});

view.addEventListener("submit", (event) => {
  event.preventDefault();
  const action = inside(event.target.getAttribute("action") ?? "", current()).split("?")[0];
  const path = `${action}?${new URLSearchParams(new FormData(event.target))}`;
  if (isDownload(path)) reporting(download(path));
  else location.hash = path;
});

// Pyodide hangs and says nothing if one of its files is missing or cut off, so all are fetched here.
const FILES = [
  "explorer/worker.js",
  "explorer/pyodide.mjs",
  "explorer/pyodide.asm.mjs",
  "explorer/pyodide.asm.wasm",
  "explorer/pyodide-lock.json",
  "explorer/python_stdlib.zip",
  "explorer/datasette.zip",
  "ledger.db",
  "metadata.json",
];
const text = (bytes) => new TextDecoder().decode(bytes);
// By a file's ending. A check that throws has failed.
const IS_WHOLE = {
  // A script that is cut within its last statement does not parse, which the worker reports.
  js: (bytes) => /onmessage\s*=/.test(text(bytes)),
  mjs: (bytes) => /\bexport\s*(\{[^{}]*\}|default \w+;)/.test(text(bytes.slice(-500))),
  wasm: (bytes) => WebAssembly.validate(bytes),
  json: (bytes) => JSON.parse(text(bytes)),
  // Its last record starts so.
  zip: (bytes) => text(bytes.slice(-22, -18)) === "PK\x05\x06",
  // Its header has the size of a page, and their number.
  db: (bytes) => {
    const header = new DataView(bytes);
    return header.getUint16(16) * header.getUint32(28) === bytes.byteLength;
  },
};

async function fetchWhole(name) {
  const reply = await fetch(name, { cache: "no-cache" }).catch(() => {
    throw new Error(`${name} could not be fetched`);
  });
  if (reply.status === 404) throw new Error(`${name} is missing from the site`);
  if (!reply.ok) throw new Error(`${name}: HTTP ${reply.status}`);
  const isWhole = IS_WHOLE[name.split(".").pop()];
  const bytes = await reply
    .arrayBuffer()
    .then((bytes) => isWhole(bytes) && bytes)
    .catch(() => null);
  if (!bytes) throw new Error(`${name} is cut off or damaged`);
  return bytes;
}

async function start() {
  if (!window.WebAssembly) throw new Error("WebAssembly is turned off in this browser");
  const files = {};
  const nameOf = (path) => path.split("/").pop();
  function tell() {
    if (progress.hidden) return;
    const awaited = FILES.map(nameOf).filter((name) => !files[name]);
    status.textContent = awaited.length
      ? `Loading Datasette into your browser, about 15 MB. Waiting for ${awaited.join(", ")}.`
      : "Starting Datasette…";
  }
  status.hidden = progress.parentElement.hidden = false;
  tell();
  slow = setTimeout(() => {
    status.textContent += " This is slow, but it is still loading.";
    retry.hidden = false;
  }, SLOW);
  await Promise.all(
    FILES.map(async (path) => {
      files[nameOf(path)] = await fetchWhole(path);
      tell();
    }),
  );
  worker = new Worker("explorer/worker.js", { type: "module" });
  worker.onerror = () => fail("explorer/worker.js is cut off, or this browser is too old");
  worker.onmessage = ({ data }) => {
    waiting.get(data.id)?.(data);
    waiting.delete(data.id);
  };
  worker.postMessage({ files }, Object.values(files));
  addEventListener("hashchange", () => reporting(show()));
  await show();
}

if (location.protocol === "file:") {
  fail("browsers do not run it from disk, so serve this folder, as with python -m http.server");
  retry.hidden = true;
} else {
  retry.addEventListener("click", () => location.reload());
  reporting(start());
}
document.getElementById("unstarted").hidden = true;
