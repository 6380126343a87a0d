/** The import page: gathers files, shows them, and sends them. */

import { gettext, interpolate, ngettext } from "./i18n.js";
import { dropZone, fileSize, upload } from "./upload.js";

const form = document.getElementById("import");
const list = document.getElementById("chosen");
const button = form.querySelector(".primary");
const progress = form.querySelector("progress");
const problem = form.querySelector("[role=alert]");
const row = document.getElementById("chosen-row").content.firstElementChild;

/** What was dropped or chosen: each file or folder with its files. @type {{name: string, files: object[]}[]} */
let items = [];
const sizeOf = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

/** @param {string} message */
function complain(message) {
  problem.textContent = message;
  problem.hidden = !message;
}

function show() {
  list.replaceChildren(
    ...items.slice(0, 200).map((item) => {
      const element = row.cloneNode(true);
      const [name, facts, remove] = element.children;
      const count = item.files.length;
      name.textContent = item.name;
      facts.textContent = interpolate(ngettext("%(count)s file, %(size)s", "%(count)s files, %(size)s", count), {
        count,
        size: fileSize(sizeOf(item.files)),
      });
      remove.ariaLabel = interpolate(gettext("Remove %(name)s"), item);
      remove.addEventListener("click", () => {
        items = items.filter((other) => other !== item);
        show();
      });
      return element;
    }),
  );
  const count = items.reduce((sum, { files }) => sum + files.length, 0);
  list.hidden = button.disabled = !count;
  button.textContent = count
    ? interpolate(ngettext("Import %(count)s file", "Import %(count)s files", count), { count })
    : gettext("Import");
  complain("");
}

dropZone(form.querySelector(".drop"), (files) => {
  if (!files.length) return complain(gettext("This folder holds no file."));
  const taken = new Set(items.map(({ name }) => name));
  for (const [top, group] of Map.groupBy(files, ({ path }) => path.match(/^[^/]*\/?/)[0])) {
    // Two unrelated folders with one name must not be merged.
    let name = top;
    for (let number = 2; name.endsWith("/") && taken.has(name); number++) name = `${top.slice(0, -1)} ${number}/`;
    items.push({ name, files: group.map(({ path, file }) => ({ path: name + path.slice(top.length), file })) });
  }
  show();
  button.focus();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const files = items.flatMap((item) => item.files);
  if (files.length > Number(form.dataset.mostFiles)) return complain(gettext("These are too many files. Zip them."));
  if (sizeOf(files) > Number(form.dataset.mostBytes)) {
    return complain(gettext("This is too much for one upload. Send it in parts."));
  }
  const body = new FormData(form);
  for (const { path, file } of files) {
    body.append("paths", path);
    body.append("files", file);
  }
  complain("");
  button.disabled = true;
  progress.hidden = false;
  try {
    const job = await upload(form.action, body, (share) => {
      progress.value = share;
    });
    location.assign(form.dataset.job.replace("/0/", `/${job.id}/`));
  } catch (error) {
    complain(error.message);
  } finally {
    button.disabled = false;
    progress.hidden = true;
  }
});
