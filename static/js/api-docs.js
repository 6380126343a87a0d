/** Swagger UI on the API's schema, in the user's theme and signed in as them. */

const root = document.documentElement;
const main = document.querySelector("main");
const system = matchMedia("(prefers-color-scheme: dark)");

function showTheme() {
  root.classList.toggle("dark-mode", root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
}
system.addEventListener("change", showTheme);
showTheme();

globalThis.SwaggerUIBundle({
  url: main.dataset.schema,
  domNode: main,
  syntaxHighlight: false, // Its colours have too little contrast.
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": main.dataset.csrf } }),
});
