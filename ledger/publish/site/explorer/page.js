// Shows Datasette's pages inside ours. Its address is what follows the # in ours.
const PATIENCE = 120_000;
const status = document.getElementById("status");
const view = document.getElementById("datasette");
const waiting = new Map();
let worker, asked = 0, shown = 0;

function fail(reason) {
  status.hidden = false;
  status.className = "banner";
  status.textContent = `The explorer could not load: ${reason}. The other pages work without it, ` +
    "and the database can be downloaded below.";
}

function ask(path) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("it took too long")), PATIENCE);
    waiting.set(++asked, (reply) => {
      clearTimeout(timer);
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

function adapt(page, path) {
  page.querySelectorAll("script, style, link, iframe, img, svg, .page-header details").forEach((node) => node.remove());
  for (const link of page.querySelectorAll("a[href]")) {
    const address = link.getAttribute("href");
    const target = URL.canParse(address, "http://localhost") && inside(address, path);
    if (target === "/ledger.db") link.href = "ledger.db";
    else if (target) link.href = `#${target}`;
    else if (!/^https?:/i.test(address)) link.removeAttribute("href");
  }
  for (const node of page.querySelectorAll("[style]")) node.removeAttribute("style");
  for (const field of page.querySelectorAll("select, textarea, input:not([type=hidden], [type=submit])")) {
    if (!field.labels.length) field.ariaLabel = field.name.replaceAll("_", " ").trim();
  }
  for (const list of page.querySelectorAll(".column-descriptions")) {
    const folded = page.createElement("details");
    list.replaceWith(folded);
    folded.append(Object.assign(page.createElement("summary"), { textContent: "What the columns mean" }), list);
  }
  for (const button of page.querySelectorAll("button[hidden], #sql-format")) button.remove();
  for (const scroller of page.querySelectorAll(".table-wrapper, pre")) scroller.tabIndex = 0;
  return [...page.querySelectorAll("p.crumbs, section.content")];
}

async function show() {
  const turn = ++shown;
  view.ariaBusy = "true";
  const reply = await ask(current());
  if (turn !== shown) return;
  if (reply.type.includes("html")) {
    // Styles would be refused by our content policy, loudly, even in a document that is never shown.
    const html = reply.text.replace(/<style>[^]*?<\/style>/g, "").replace(/(<\w[^<>]*?) style="[^"]*"/g, "$1");
    view.replaceChildren(...adapt(new DOMParser().parseFromString(html, "text/html"), reply.path));
  } else {
    view.replaceChildren(Object.assign(document.createElement("pre"), { textContent: reply.text, tabIndex: 0 }));
  }
  history.replaceState(null, "", `#${reply.path}`);
  view.ariaBusy = "false";
  status.hidden = true;
}

async function download(path) {
  const reply = await ask(path);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([reply.text], { type: reply.type }));
  link.download = path.split("?")[0].split("/").pop();
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), PATIENCE);
}

const reporting = (work) => work.catch((error) => fail(error.message));

view.addEventListener("click", (event) => {
  const path = event.target.closest("a[href^='#/']")?.getAttribute("href").slice(1);
  if (path && isDownload(path)) {
    event.preventDefault();
    reporting(download(path));
  }
});

view.addEventListener("submit", (event) => {
  event.preventDefault();
  const action = inside(event.target.getAttribute("action") ?? "", current()).split("?")[0];
  const path = `${action}?${new URLSearchParams(new FormData(event.target))}`;
  if (isDownload(path)) reporting(download(path));
  else location.hash = path;
});

if (location.protocol === "file:") {
  fail("browsers do not run it from disk, so serve this folder, as with python -m http.server");
} else {
  status.textContent = "Loading Datasette into your browser. It is about 15 MB, and takes several seconds…";
  worker = new Worker("explorer/worker.js", { type: "module" });
  worker.onerror = () => fail("its files are missing, or this browser is too old");
  worker.onmessage = ({ data }) => {
    if (data.progress) status.textContent = data.progress;
    waiting.get(data.id)?.(data);
    waiting.delete(data.id);
  };
  addEventListener("hashchange", () => location.hash.startsWith("#/") && reporting(show()));
  reporting(show());
}
