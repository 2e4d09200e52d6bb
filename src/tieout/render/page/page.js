// Conveniences only: the page reads, and its buttons work, without this script.
"use strict";

const findings = [...document.querySelectorAll(".finding")];

function step(direction) {
  const current = findings.indexOf(document.activeElement.closest(".finding"));
  const next = findings[current < 0 ? 0 : current + direction];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "start" });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j") step(1);
  else if (event.key === "k") step(-1);
  // A key that is held down must not decide one finding after another.
  else if (!event.repeat) {
    const buttons = document.activeElement.closest(".finding")?.querySelectorAll("button") ?? [];
    [...buttons].find((button) => button.getAttribute("aria-keyshortcuts") === event.key)?.click();
  }
});

// A table that is wider than the screen opens at the marked cell, and can be scrolled from the keyboard.
for (const box of document.querySelectorAll(".scroll")) {
  if (box.scrollWidth <= box.clientWidth) continue;
  box.tabIndex = 0;
  const cell = box.querySelector("mark:not(.other)")?.closest("td");
  if (cell) box.scrollLeft = cell.getBoundingClientRect().right - box.getBoundingClientRect().right;
}
