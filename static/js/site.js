/** Behaviour that any page can ask for with an attribute. */

import { csrfToken } from "./http.js";
import { gettext } from "./i18n.js";
import { toast } from "./toast.js";

const CHOICES = "form[data-submit-on-change] :is(select, [type=checkbox])";

/** @param {string} name @param {string} value */
function remember(name, value) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs TLS
  document.cookie = `${name}=${value}; path=/; max-age=31536000; samesite=lax`;
}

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
  // Browsers offer the clipboard only over TLS and on localhost.
  if (!navigator.clipboard) return prompt(button.title || button.textContent, button.dataset.copy);
  await navigator.clipboard.writeText(button.dataset.copy);
  toast(gettext("Copied"), "success");
});
on("submit", "[data-confirm]", (form, event) => confirm(form.dataset.confirm) || event.preventDefault());
on("change", "[data-check-all]", (master) => {
  for (const box of document.getElementsByName(master.dataset.checkAll)) box.checked = master.checked;
});
on("change", "[data-theme-choice]", (select) => {
  document.documentElement.dataset.theme = select.value;
  remember("theme", select.value);
});

// Pages that belong to no project keep the last one in their sidebar.
if (document.body.dataset.project) remember("project", document.body.dataset.project);

// A choice that is made by keyboard keeps the focus on the page that it loads.
const choices = () => [...document.querySelectorAll(CHOICES)];
let byKeyboard = false;
for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (byKeyboard = type === "keydown"), true);
on("change", CHOICES, (choice) => {
  if (byKeyboard) sessionStorage.setItem("choice", choices().indexOf(choice));
  choice.form.requestSubmit();
});
choices()[sessionStorage.getItem("choice")]?.focus();
sessionStorage.removeItem("choice");

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:responseError", ({ detail }) => toast(detail.xhr.responseText, "error"));
document.addEventListener("htmx:sendError", () => toast(gettext("The server cannot be reached."), "error"));
