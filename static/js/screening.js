/** The screening page: a key presses the control that names it in `data-key`. */

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  if (event.target.matches("#note")) {
    if (event.key !== "Enter") return;
    // Enter would send the form with its first button, which keeps the design.
    event.preventDefault();
    return document.querySelector("[name=reason]").focus();
  }
  if (event.key === "Enter" && event.target.matches("a, button")) return;
  if (event.key.startsWith("Arrow") && event.target.matches("input:focus-visible")) return;
  const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const dialog = document.querySelector("dialog[open]");
  const control = [...document.querySelectorAll("[data-key]")].find(
    (element) => element.closest("dialog") === dialog && element.dataset.key.split(" ").includes(key),
  );
  if (!control) return;
  event.preventDefault();
  control.click();
});
