// Filtering and copying. Every page can be read without this.
const CLAIMS_PER_PAGE = 150;

for (const button of document.querySelectorAll("button[data-copy]")) {
  const source = document.getElementById(button.dataset.copy);
  const note = button.nextElementSibling;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      note.textContent = "Copied.";
    } catch {
      source.closest("details").open = true;
      getSelection().selectAllChildren(source);
      note.textContent = "It is selected below; copy it from there.";
    }
  });
}

const moved = document.getElementById("moved");
if (moved) location.replace(moved.href + location.hash);

// These two are `folded` and `terms` of search_text.py, which has folded the claims' text.
function folded(text) {
  const letters = [...text.normalize("NFKD").toLowerCase()];
  return letters
    .map((letter) => window.ledgerTypedAs[letter] ?? letter)
    .join("")
    .replace(/[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]/g, "")
    .normalize("NFC")
    .replace(/\s+/g, " ");
}

function terms(query) {
  const found = [...folded(query).matchAll(/"([^"]*)"?|([^ "]+)/g)];
  return found.map(([, phrase, word]) => word ?? phrase.trim());
}

function unpacked([id, says, verdict, facts, difference, vendorNumber, by, text]) {
  return { id, says, verdict, facts, difference, vendorNumber, by, text };
}

function row(claim) {
  const copy = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
  const item = copy("claim-row");
  const [facts, differs] = item.querySelectorAll("small");
  const chip = `chip-${claim.verdict.replace(" ", "-")}`;
  // A user's own index.html may have no template for this label.
  if (document.getElementById(chip)) item.querySelector(".verdict").replaceWith(copy(chip));
  else item.querySelector(".verdict").textContent = claim.verdict;
  Object.assign(item.querySelector("a"), {
    href: `claims/${claim.id}.html`,
    textContent: claim.says,
  });
  const isolated = (textContent) => Object.assign(document.createElement("bdi"), { textContent });
  facts.append(...claim.facts.flatMap((fact) => [" · ", isolated(fact)]).slice(1));
  differs.textContent = claim.difference;
  if (claim.difference) differs.classList.add(claim.difference.split(" ")[0]);
  else differs.remove();
  return item;
}

const form = document.getElementById("filter");
if (form) {
  const list = document.getElementById("claims");
  const status = document.getElementById("found");
  const pager = document.getElementById("found-pages");
  const original = [...list.children];
  const chosen = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  // By field: the option that stands for a value in the address that this site does not have.
  const unknown = new Map();
  let loading;

  // The whole list is loaded only once someone searches, which keeps the page small.
  const allClaims = () =>
    (loading ??= new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), {
        src: "claims.js",
        onerror: reject,
      });
      script.onload = () => resolve(window.ledgerClaims.map(unpacked));
      document.head.append(script);
    }));

  function matching(claims) {
    const { q, vendor, by, verdict } = form.elements;
    const words = terms(q.value);
    return claims.filter(
      (claim) =>
        words.every((word) => claim.text.includes(word)) &&
        (!vendor.value || vendor.selectedIndex === claim.vendorNumber) &&
        (!by?.value || by.value === claim.by) &&
        (!verdict.value || verdict.value === claim.verdict),
    );
  }

  function addressOf(page) {
    const wanted = chosen();
    if (page > 1) wanted.set("page", page);
    return wanted.size ? `?${wanted}` : location.pathname;
  }

  function showPager(page, pages) {
    pager.hidden = pages < 2;
    pager.querySelector("span").textContent = `Page ${page} of ${pages}`;
    Object.assign(pager.querySelector("[rel=prev]"), {
      href: addressOf(page - 1),
      hidden: page === 1,
    });
    Object.assign(pager.querySelector("[rel=next]"), {
      href: addressOf(page + 1),
      hidden: page === pages,
    });
  }

  async function filter(askedPage) {
    let claims;
    try {
      claims = chosen().size ? await allClaims() : [];
    } catch {
      loading = undefined;
      status.textContent = "The list of claims could not be loaded. Search again to retry.";
      return;
    }
    const filtering = chosen().size > 0;
    const found = filtering ? matching(claims) : [];
    const pages = Math.max(1, Math.ceil(found.length / CLAIMS_PER_PAGE));
    const page = Math.min(Math.max(1, askedPage), pages);
    const shown = found.slice((page - 1) * CLAIMS_PER_PAGE, page * CLAIMS_PER_PAGE);
    list.replaceChildren(...(filtering ? shown.map(row) : original));
    for (const part of document.querySelectorAll("#overview, #pages")) part.hidden = filtering;
    const place = pages > 1 ? ` This is page ${page} of ${pages}.` : "";
    const absent = [...unknown]
      .filter(([, option]) => option.selected)
      .map(([name, option]) => `This site has no ${name} “${option.value}”. `);
    status.textContent = filtering
      ? `${absent.join("")}${found.length} of ${claims.length} listed claims match.${place}`
      : "";
    if (pager) showPager(page, pages);
    history.replaceState(null, "", addressOf(page));
    // What stood above the field has just gone, or come back.
    if (form.elements.namedItem(document.activeElement.name ?? ""))
      document.activeElement.scrollIntoView({ block: "nearest" });
  }

  for (const part of document.querySelectorAll("#filter, #choices")) part.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  const shared = new URLSearchParams(location.search);
  for (const field of form.elements) {
    const value = shared.get(field.name) ?? "";
    const options = [...(field.options ?? [])];
    const known = options.find((option) => option.value.toLowerCase() === value.toLowerCase());
    if (field.options && !known) {
      const option = new Option(value, value);
      field.add(option);
      unknown.set(field.name === "by" ? "source" : field.name, option);
    }
    field.value = known?.value ?? value;
    field.addEventListener("input", () => filter(1));
  }
  if (chosen().size) filter(parseInt(shared.get("page"), 10) || 1);
}
