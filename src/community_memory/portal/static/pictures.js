// Pointing at or tabbing to a spot shows its neighbours and its description.

for (const figure of document.querySelectorAll(".picture")) {
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
  figure.append(tip);

  const clear = () => {
    tip.hidden = true;
    for (const lit of figure.querySelectorAll(".near, .focused")) lit.classList.remove("near", "focused");
  };

  const describe = (spot) => {
    const name = document.createElement("b");
    name.textContent = spot.getAttribute("aria-label");
    tip.replaceChildren(name, spot.dataset.tip);
    tip.hidden = false;
    const frame = figure.getBoundingClientRect();
    const box = spot.getBoundingClientRect();
    // Its neighbours are near it, so the description goes to the far side of the picture.
    const onLeft = box.left + box.right < frame.left + frame.right;
    const top = Math.min(box.top, frame.bottom - tip.offsetHeight, innerHeight - tip.offsetHeight);
    tip.style.left = `${onLeft ? frame.width - tip.offsetWidth : 0}px`;
    tip.style.top = `${Math.max(top, 0) - frame.top}px`;
  };

  const focus = ({ target }) => {
    clear();
    const spot = target.closest(".spot");
    if (!spot) return;
    const svg = spot.ownerSVGElement;
    svg.classList.add("focused");
    spot.classList.add("near");
    for (const link of svg.querySelectorAll(`[data-ends~="${spot.dataset.spot}"]`)) {
      link.classList.add("near");
      for (const end of link.dataset.ends.split(" ")) {
        svg.querySelector(`[data-spot="${end}"]`).classList.add("near");
      }
    }
    describe(spot);
  };

  figure.addEventListener("pointerover", (event) => event.pointerType === "touch" || focus(event));
  figure.addEventListener("focusin", focus);
  figure.addEventListener("pointerleave", clear);
  figure.addEventListener("focusout", clear);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && clear());
}
