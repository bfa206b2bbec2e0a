// live.js decides when htmx may refresh a live region, and says so when the region has gone stale.
"use strict";

Object.assign(htmx.config, { allowEval: false, includeIndicatorStyles: false, historyEnabled: false, timeout: 10000 });

// Nobody reads a hidden page, and a refresh would take away the focus or a selection.
document.addEventListener("htmx:beforeRequest", (event) => {
  const region = event.detail.elt;
  const selection = document.getSelection();
  const inUse = region.querySelector(":focus-visible, :popover-open") || (!selection.isCollapsed && selection.containsNode(region, true));
  if (document.hidden || inUse) event.preventDefault();
});

// An answer from another address is the sign-in page, which must not appear inside this one.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, pathInfo } = event.detail;
  if (new URL(xhr.responseURL).pathname === new URL(pathInfo.requestPath, location).pathname) return;
  event.detail.shouldSwap = false;
  location.reload();
});

document.addEventListener("htmx:afterRequest", (event) => {
  event.detail.elt.previousElementSibling.hidden = event.detail.successful === true;
});
