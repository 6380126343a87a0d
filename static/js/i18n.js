/** Translation in the browser, from the catalogue that base.html loads for languages other than English. */

const catalogue = globalThis.django;

/** @param {string} message */
export const gettext = (message) => catalogue?.gettext(message) ?? message;

/** @param {string} one @param {string} many @param {number} count */
export const ngettext = (one, many, count) => catalogue?.ngettext(one, many, count) ?? (count === 1 ? one : many);

/** Fills `%(name)s` placeholders. @param {string} message @param {Record<string, unknown>} values */
export const interpolate = (message, values) => message.replace(/%\((\w+)\)[sd]/g, (_, name) => String(values[name]));
