// Keeps a form's files chosen while the server asks about them. Without it, they are chosen again.
"use strict";

async function sendInPlace(form) {
  const reply = await fetch(form.action, { method: "POST", body: new FormData(form) });
  if (reply.redirected) return location.assign(reply.url);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const content = page.getElementById("content");
  if (!content) return form.submit();
  if (!reply.ok || content.querySelector(".questions")) {
    for (const chooser of content.querySelectorAll("input[type=file]")) chooser.files = form.elements[chooser.name].files;
  }
  document.title = page.title;
  document.getElementById("content").replaceWith(content);
  scrollTo(0, 0);
  content.querySelector(".questions select, .questions input, [aria-invalid]")?.focus();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !form.closest("[data-keeps-files]")) return;
  event.preventDefault();
  form.querySelector("[type=submit]").disabled = true;
  // After a failure the form goes the ordinary way, and the browser says what is wrong.
  sendInPlace(form).catch(() => form.submit());
});
