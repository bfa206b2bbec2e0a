// Small comforts. Every page works without them.
"use strict";

let toastTimer;

function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), 1800);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    // Plain http has no clipboard, except on localhost.
    window.prompt("Copy this:", text);
  }
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

document.addEventListener("click", (event) => {
  closeMenus(event.target.closest("details.menu"));
  const source = event.target.closest("[data-copy]");
  if (source) copy(source.dataset.copy);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus();
});

// A second click would cancel the answer to the first.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 3000);
});

// A form that is answered with a file leaves its page standing, so the last refusal must go now.
document.addEventListener("submit", () => {
  for (const problem of document.querySelectorAll("[data-problem]")) problem.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
});

// Unused filters stay out of the address.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) {
    if (value === "") formData.delete(name);
  }
}, true);

// A secret leaves with its page: the history keeps neither it nor the form that asked for it.
const secret = document.querySelector("[data-once]");
if (secret) {
  history.replaceState(null, "", secret.dataset.once);
  addEventListener("pagehide", () => secret.remove());
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

document.querySelector("[popover][data-open]")?.showPopover();
