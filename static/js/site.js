/** Behaviour that any page can ask for with an attribute. */

import { csrfToken } from "./http.js";
import { gettext } from "./i18n.js";
import { toast } from "./toast.js";

/** @param {string} type @param {string} selector @param {(element: HTMLElement, event: Event) => void} handle */
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.dataset.copy);
  toast(gettext("Copied"), "success");
});
on("submit", "[data-confirm]", (form, event) => confirm(form.dataset.confirm) || event.preventDefault());
on("change", "[data-submit-on-change]", (element) => element.closest("form").requestSubmit());
on("change", "[data-check-all]", (master) => {
  for (const box of document.getElementsByName(master.dataset.checkAll)) box.checked = master.checked;
});
on("change", "[data-theme-choice]", (select) => {
  document.documentElement.dataset.theme = select.value;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs TLS
  document.cookie = `theme=${select.value}; path=/; max-age=31536000; samesite=lax`;
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:responseError", ({ detail }) => toast(detail.xhr.responseText, "error"));
document.addEventListener("htmx:sendError", () => toast(gettext("The server cannot be reached."), "error"));
