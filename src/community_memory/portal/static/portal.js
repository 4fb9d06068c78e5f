// Conveniences only: every page and form works without them.

document.addEventListener("keydown", (event) => {
  const search = document.querySelector(".search input");
  if (event.key === "/" && search && !event.target.matches("input, select")) {
    event.preventDefault();
    search.focus();
  }
  if (event.key === "Escape") document.querySelector(".account[open]")?.removeAttribute("open");
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// While a run is in progress, wait for its outcome and then show it.
if (document.querySelector("[data-running]")) {
  const poll = async () => {
    const reply = await fetch("/runs/progress").catch(() => null);
    if (reply?.status === 204) setTimeout(poll, 1000);
    else if (reply) location.reload();
  };
  setTimeout(poll, 1000);
}
