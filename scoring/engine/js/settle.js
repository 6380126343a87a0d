// Waiting until a page is finished: loaded, its timers run for a fixed span, its resources ready.

import { advance } from "./clock.js";
import { stopAnimations } from "./motion.js";

// Long enough for a pretended request, and short of the three seconds after which carousels turn and messages leave.
const STEPS_MS = [0, 50, 50, 100, 300, 500, 500, 550, 50, 50, 50, 50];

const realFrame = requestAnimationFrame.bind(window);
const { port1, port2 } = new MessageChannel();
const loading = new Set();
let changed = true;

const task = () =>
  new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

function track(promise) {
  const done = promise.catch(() => {}).then(() => loading.delete(done));
  loading.add(done);
  return promise;
}

function trackEvents(target, ...names) {
  track(
    new Promise((resolve) => {
      for (const name of names) target.addEventListener(name, resolve);
    }),
  );
}

function trackCalls(owner, name) {
  const original = owner[name];
  owner[name] = function (...values) {
    return track(original.apply(this, values));
  };
}

/** Notice what the page starts to load, and when its document changes. */
export function watch() {
  trackCalls(window, "fetch");
  for (const name of ["arrayBuffer", "blob", "json", "text"]) trackCalls(Response.prototype, name);

  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    send.call(this, body);
    if (this.readyState !== XMLHttpRequest.DONE) trackEvents(this, "loadend");
  };

  // Libraries try an image off the page before they show it.
  const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  Object.defineProperty(HTMLImageElement.prototype, "src", {
    ...source,
    set(address) {
      this.loading = "eager";
      source.set.call(this, address);
      track(this.decode());
    },
  });
}

async function ready() {
  do {
    for (const image of document.images) {
      if (image.complete) continue;
      image.loading = "eager";
      track(image.decode());
    }
    await Promise.all(loading);
    await task();
  } while (loading.size);
  // Fonts are asked for during layout, and observers of size and sight are told during a frame.
  document.documentElement?.getBoundingClientRect();
  await document.fonts.ready;
  if (stopAnimations()) changed = true;
  await new Promise(realFrame);
}

/** `reacts` says whether the page has a script that could answer a frame. */
export async function settle(reacts) {
  new MutationObserver(() => {
    changed = true;
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  while (document.readyState !== "complete") {
    await new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
  }
  await task();
  for (const step of reacts() ? STEPS_MS : [0]) {
    await advance(step);
    if (changed || loading.size) {
      changed = false;
      await ready();
    }
    await task();
  }
}
