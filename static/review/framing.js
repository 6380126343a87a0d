/** Showing one place of a design at a time. */

import { clamp } from "../editor/geometry.js";

const CLOSEST_ZOOM = 1.5;
const MARGIN = 36;
const DOCK = 76;

/**
 * Frame a rect between the bars that float over the canvas, filling what room is left with the design around it.
 * @param {import("../editor/workspace.js").Workspace} space
 * @param {import("../editor/geometry.js").Rect | null | undefined} rect
 */
export function frameWithContext({ root, viewport }, rect, closest = CLOSEST_ZOOM) {
  if (!rect) return;
  const top = root.querySelector(".over").offsetHeight + MARGIN;
  const [across, down] = [viewport.width - 2 * MARGIN, viewport.height - top - DOCK];
  const zoom = clamp(Math.min(across / rect.width, down / rect.height), 0.01, closest);
  const place = (start, length, whole, room) => {
    const [centred, spare] = [room / 2 - (start + length / 2) * zoom, room - whole * zoom];
    if (start < 0 || start + length > whole) return centred;
    return spare > 0 ? spare / 2 : clamp(centred, spare, 0);
  };
  viewport.setView({
    x: MARGIN + place(rect.x, rect.width, viewport.picture.width, across),
    y: top + place(rect.y, rect.height, viewport.picture.height, down),
    zoom,
  });
}
