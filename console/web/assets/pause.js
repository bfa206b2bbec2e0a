// The live parts of the pause's pages. The server alone decides when a cooldown is over.
"use strict";

// Only the time that passes is read here, so a browser whose clock is wrong still counts right.
for (const countdown of document.querySelectorAll(".countdown")) {
  const end = Date.now() + countdown.dataset.seconds * 1000;
  const ticker = setInterval(() => {
    const left = Math.max(0, Math.ceil((end - Date.now()) / 1000));
    countdown.querySelector("[role=timer]").textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    if (left > 0) return;
    clearInterval(ticker);
    countdown.querySelector(".running").hidden = true;
    countdown.querySelector(".over").hidden = false;
  }, 250);
}

// The exchange opens at the newest message's calls.
const newestCalls = document.querySelector("#wire .calls:last-child");
if (newestCalls) newestCalls.parentElement.scrollTop = newestCalls.offsetTop;

// A tool's name in a reply opens its call.
document.getElementById("talk")?.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#call-']");
  if (!link) return;
  event.preventDefault();
  const call = document.querySelector(link.hash).closest("details");
  const wire = document.getElementById("wire");
  call.open = true;
  wire.scrollTop = call.offsetTop;
  wire.scrollIntoView({ block: "nearest" });
  call.querySelector("summary").focus({ preventScroll: true });
});

// On a phone, focus would raise the keyboard over the reply.
if (matchMedia("(pointer: fine)").matches) document.querySelector(".composer input[type=text]")?.focus({ preventScroll: true });
