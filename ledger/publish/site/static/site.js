// Filtering and copying. Every page can be read without this.
const MOST_SHOWN = 200;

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

const form = document.getElementById("filter");
if (form) {
  const list = document.getElementById("claims");
  const template = document.getElementById("claim-row").content.firstElementChild;
  const original = [...list.children];
  let loading;

  // The whole list is loaded only once someone searches, which keeps the page small.
  const allClaims = () => (loading ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: "claims.js" });
    script.onload = () => resolve(window.ledgerClaims);
    document.head.append(script);
  }));

  function row([id, says, vendor, verdict, flags]) {
    const item = template.cloneNode(true);
    const chip = document.getElementById(`chip-${verdict}`).content.firstElementChild;
    item.querySelector(".verdict").replaceWith(chip.cloneNode(true));
    Object.assign(item.querySelector("a"), { href: `claims/${id}.html`, textContent: says });
    item.querySelector("small").textContent = [vendor, id, ...flags].join(" · ");
    return item;
  }

  async function filter() {
    const chosen = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const claims = chosen().size ? await allClaims() : [];
    const wanted = chosen();
    const words = (wanted.get("q") ?? "").toLowerCase().split(/\s+/);
    const found = claims.filter((claim) => {
      const text = claim.flat().join(" ").toLowerCase();
      return words.every((word) => text.includes(word))
        && [null, claim[2].toLowerCase()].includes(wanted.get("vendor")?.toLowerCase() ?? null)
        && [null, claim[3]].includes(wanted.get("verdict"));
    });
    list.replaceChildren(...(wanted.size ? found.slice(0, MOST_SHOWN).map(row) : original));
    const cut = found.length > MOST_SHOWN ? `; the first ${MOST_SHOWN} are shown` : "";
    document.getElementById("found").textContent = wanted.size ? `${found.length} of ${claims.length} claims match${cut}.` : "";
    history.replaceState(null, "", wanted.size ? `?${wanted}` : location.pathname);
  }

  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  const shared = [...new URLSearchParams(location.search)].filter(([name]) => form.elements[name]);
  for (const [name, value] of shared) form.elements[name].value = value;
  if (shared.length) filter();
}
