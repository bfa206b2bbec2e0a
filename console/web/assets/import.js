// Progress, and dropping a file anywhere on the page. An import works without them.
"use strict";

function showProgress(box) {
  const panel = box.querySelector(".progress");
  const bar = panel.querySelector("progress");
  const status = panel.querySelector("[role=status]");
  const timer = panel.querySelector("[role=timer]");
  const started = Date.now();
  const ticker = setInterval(() => (timer.textContent = `${Math.round((Date.now() - started) / 1000)} s`), 1000);
  // The browser may keep this page as it is, for the back button.
  addEventListener("pagehide", () => {
    clearInterval(ticker);
    panel.hidden = true;
    timer.textContent = "";
  }, { once: true });
  panel.hidden = false;
  return {
    sending(share) {
      bar.value = share;
      status.textContent = `Sending the file: ${Math.floor(share * 100)}%`;
    },
    working() {
      bar.removeAttribute("value");
      status.textContent = `${box.dataset.progress}…`;
    },
  };
}

function upload(form, progress) {
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.setRequestHeader("X-Upload-Progress", "1");
  request.upload.onprogress = ({ loaded, total }) => (loaded < total ? progress.sending(loaded / total) : progress.working());
  // After a failure the form goes the ordinary way, and the server's page says what is wrong.
  request.onerror = () => form.submit();
  request.onload = () => (request.status === 201 ? location.assign(request.getResponseHeader("Location")) : form.submit());
  request.send(new FormData(form));
  addEventListener("beforeunload", () => request.abort(), { once: true });
}

for (const box of document.querySelectorAll("[data-progress]")) {
  box.addEventListener("submit", (event) => {
    if (!box.querySelector(".progress").hidden) return event.preventDefault();
    const progress = showProgress(box);
    progress.working();
    if (event.target.enctype !== "multipart/form-data") return;
    event.preventDefault();
    upload(event.target, progress);
  });
}

const chooser = document.querySelector("[data-progress] input[type=file]");
if (chooser) {
  chooser.addEventListener("change", () => chooser.files.length > 0 && chooser.form.requestSubmit());
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    if (event.dataTransfer.files.length !== 1) return toast("Drop one file at a time");
    chooser.files = event.dataTransfer.files;
    chooser.form.requestSubmit();
  });
}
