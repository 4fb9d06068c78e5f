// The report is one file: the address's fragment picks the view, and the search box filters a list.

const search = document.querySelector(".search input");
const views = [...document.querySelectorAll(".view")];
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const entries = [...document.querySelectorAll("#all .lines > li")].map((entry) => [
  entry,
  fold(`${entry.textContent} ${entry.dataset.members ?? ""}`),
]);

// A community with no view of its own is an entry in the list.
function show() {
  const target = document.getElementById(location.hash.slice(1));
  const chosen = target?.closest(".view") ?? views[0];
  for (const view of views) view.hidden = view !== chosen;
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash === `#${chosen.id}` ? "page" : null;
  }
  return target ?? chosen;
}

function arrive() {
  const target = show();
  target.hidden = false;
  if (target.matches("li")) target.scrollIntoView();
  else scrollTo(0, 0);
  return target;
}

addEventListener("hashchange", () => {
  if (location.hash !== "#main") arrive().focus({ preventScroll: true });
});

search.addEventListener("input", () => {
  const words = fold(search.value).split(/\s+/);
  for (const [entry, text] of entries) entry.hidden = !words.every((word) => text.includes(word));
  document.querySelector("#no-match").hidden = entries.some(([entry]) => !entry.hidden);
  // Not through location, which would take the focus from the box.
  if (location.hash !== "#all") history.pushState(null, "", "#all");
  show();
});

arrive();
