/** The page that uploads a model's outputs. */

import { gettext, interpolate, ngettext } from "./i18n.js";
import { dropZone, fileSize, upload } from "./upload.js";

const form = document.getElementById("submit");
const button = form.querySelector(".primary");
const progress = form.querySelector("progress");
const problem = form.querySelector("[role=alert]");

/** @type {import("./upload.js").Chosen[]} */
let chosen = [];

dropZone(form.querySelector(".drop"), (files) => {
  if (!files.length) return;
  chosen = files;
  const name = files[0].path.split("/")[0];
  form.querySelector("[role=status]").textContent = interpolate(
    ngettext("%(name)s: %(count)s file, %(size)s", "%(name)s: %(count)s files, %(size)s", files.length),
    {
      name: files.every(({ path }) => path.startsWith(name)) ? name : `${name}, …`,
      count: files.length,
      size: fileSize(files.reduce((sum, { file }) => sum + file.size, 0)),
    },
  );
  button.disabled = false;
  problem.hidden = true;
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = problem.hidden = true;
  progress.hidden = false;
  try {
    if (chosen.length > Number(form.dataset.mostFiles)) throw new Error(gettext("These are too many files. Zip them."));
    const body = new FormData(form);
    for (const { path, file } of chosen) {
      body.append("paths", path);
      body.append("files", file);
    }
    const run = await upload(form.action, body, (share) => {
      progress.value = share;
    });
    location.assign(run.url);
  } catch (error) {
    problem.textContent = error.message;
    button.disabled = problem.hidden = false;
    progress.hidden = true;
  }
});
