// The search box, and the button that prints a page.
"use strict";

// fetchPart is null if the server sent anything else, such as the sign-in page.
async function fetchPart(url, signal) {
  try {
    const response = await fetch(url, { signal });
    return response.ok && !response.redirected ? await response.text() : null;
  } catch {
    return null;
  }
}

function enhanceSearch(input) {
  const typingPause = 120; // ms
  const list = document.getElementById("suggestions");
  let timer, request, cameFrom;

  const chosen = () => list.querySelector("[aria-selected=true]");

  function choose(option) {
    chosen()?.setAttribute("aria-selected", "false");
    input.removeAttribute("aria-activedescendant");
    if (!option) return;
    option.setAttribute("aria-selected", "true");
    input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  function show(open) {
    choose(null);
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
  }

  function forget() {
    clearTimeout(timer);
    request?.abort();
  }

  async function suggest() {
    const url = new URL(input.form.dataset.suggestions, location);
    url.searchParams.set("q", input.value);
    const { signal } = (request = new AbortController());
    const options = await fetchPart(url, signal);
    if (signal.aborted) return;
    list.innerHTML = options ?? "";
    show(options !== null);
  }

  function close() {
    forget();
    show(false);
  }

  input.addEventListener("input", () => {
    forget();
    choose(null);
    if (input.value.trim()) timer = setTimeout(suggest, typingPause);
    else show(false);
  });

  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const down = event.key === "ArrowDown";
    if (down || event.key === "ArrowUp") {
      event.preventDefault();
      if (list.hidden) input.dispatchEvent(new Event("input"));
      else if (down) choose(chosen()?.nextElementSibling ?? list.firstElementChild);
      else choose(chosen()?.previousElementSibling ?? list.lastElementChild);
    } else if (event.key === "Enter" && chosen()) {
      event.preventDefault();
      chosen().click();
    } else if (event.key === "Escape" && list.hidden) {
      input.blur();
      cameFrom?.focus();
    } else if (event.key === "Escape") {
      close();
    }
  });

  input.addEventListener("blur", close);
  // The box keeps the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());

  document.addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    const typing = event.target.closest("input, textarea, select");
    if (command ? event.key !== "k" : event.key !== "/" || typing) return;
    event.preventDefault();
    if (event.target !== input) cameFrom = event.target;
    input.focus();
    input.select();
  });
}

enhanceSearch(document.getElementById("search"));
document.querySelector("[data-print]")?.addEventListener("click", () => window.print());
