/** Runs before a page's own scripts, and tells what is wrong with a walk through it by Tab. */

globalThis.keyboardAudit = (() => {
  const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex='0'], [role=tab], [role=button]";
  const COMPOSITES = "[role=tablist], [role=tree], [role=listbox], [role=radiogroup]";
  const POINTING = /^(click|dblclick|contextmenu|pointerdown|mousedown|drop)$/;

  const listening = new Set();
  const { addEventListener: listen } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (this instanceof Element && POINTING.test(type)) listening.add(this);
    return listen.call(this, type, ...rest);
  };

  let stops, faults;
  const report = (fault, element) => faults.push(`${fault}: ${element.outerHTML.slice(0, 160)}`);
  const shown = (element) => element.checkVisibility({ visibilityProperty: true });
  const all = (selector) => [...document.querySelectorAll(selector)].filter(shown);

  /** A control that only screen readers see has its ring on its label. */
  function checkFocus(element) {
    const ringed = element.matches(".visually-hidden") ? element.closest("label") : element;
    const { outlineStyle, outlineWidth } = getComputedStyle(ringed);
    if (outlineStyle === "none" || outlineWidth === "0px") report("no ring shows the focus", element);
    const { top, right, bottom, left } = ringed.getBoundingClientRect();
    if (bottom <= 0 || right <= 0 || top >= innerHeight || left >= innerWidth) report("focused out of sight", element);
  }

  /** Arrow keys move within a group from its one stop, and a link may repeat one that is a stop. */
  const standsFor = (stop, element) =>
    element.closest(COMPOSITES)?.contains(stop) ||
    (element.type === "radio" && stop.name === element.name) ||
    (element.pathname && stop.pathname === element.pathname);

  function looksClickable(element) {
    return listening.has(element) || /pointer|grab|move|resize/.test(getComputedStyle(element).cursor);
  }

  const [first, last] = [0, 1].map(() =>
    Object.assign(document.createElement("div"), { tabIndex: 0, style: "position: fixed; top: 0" }),
  );

  /** At the end the focus stays put, so presses need not be counted exactly. A refresh can leave it on the body. */
  function leave(event) {
    if (event.target === last) event.preventDefault();
    else if (!stops.has(event.target) && event.target !== document.body) checkFocus(event.target);
    stops.add(event.target);
  }

  return {
    /** Puts a stop at each end of the page, and returns about how many presses lie between them. */
    start() {
      for (const details of all("details")) details.open = true;
      document.body.prepend(first);
      document.body.append(last);
      first.focus();
      stops = new Set([first, last]);
      faults = [];
      addEventListener("keydown", leave, true);
      return all(CONTROLS).filter((control) => control.tabIndex >= 0).length;
    },

    ended: () => document.activeElement === last,

    faults() {
      if (!this.ended()) report("Tab is trapped", document.activeElement);
      // A part that refreshes itself is replaced by an equal one.
      const reached = (control) =>
        stops.has(control) || [...stops].some((stop) => stop.isEqualNode(control) || standsFor(stop, control));
      for (const control of all(CONTROLS)) {
        if (!control.matches(":disabled") && !reached(control)) report("Tab does not reach", control);
      }
      for (const element of all("body *").filter(looksClickable)) {
        const keyed = element.closest(`${CONTROLS}, label`) || element.querySelector(CONTROLS);
        if (!keyed) report("only a pointer can operate", element);
      }
      return faults;
    },
  };
})();
