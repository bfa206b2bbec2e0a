// Keeps a run's page up with the run, a generation at a time.
"use strict";

const lookEvery = 1000;

// A reload must not overtake the answer to a form.
let leaving = false;
document.addEventListener("submit", () => (leaving = true));

async function look() {
  try {
    const reply = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("run");
    if (leaving) return;
    // An ended run changes the page's buttons too, and a lapsed session leads to the sign-in.
    if (reply.ok && !fresh?.hasAttribute("data-running")) return location.reload();
    const shown = document.getElementById("run");
    if (fresh && fresh.dataset.generation !== shown.dataset.generation) shown.replaceWith(fresh);
  } catch {
    // The server may be restarting. The run outlives that.
  }
  setTimeout(look, lookEvery);
}

setTimeout(look, lookEvery);
