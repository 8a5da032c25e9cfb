// Tells the player about the pointer, the keys, the canvas's size, and whether anyone can see the picture.

/** @import { Player } from "../player.js" */

/** The keys that would scroll the page around a frame. */
const SCROLLING_KEYS = /^( |Arrow|Page|Home$|End$)/;

/** @type {(player: Player, event: PointerEvent) => void} */
function movePointer({ canvas, mouse, drawnSize, keepsSize }, { clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const scale = Math.min(width / drawnSize[0], height / drawnSize[1]);
  const area = keepsSize ? drawnSize.map((side) => side * scale) : [width, height];
  const fromCentre = [clientX - left - width / 2, top + height / 2 - clientY];
  const place = fromCentre.map((length, axis) => 0.5 + length / area[axis]);
  mouse.moveTo(place, area);
}

/** @param {Player} player */
function followPointer(player) {
  const { canvas, mouse } = player;
  // A finger on a picture that ignores it still scrolls the page around a frame.
  canvas.style.touchAction = "none";
  /** @param {PointerEvent} event */
  const follow = (event) => {
    if (!event.isPrimary) return;
    if (event.type !== "pointercancel") movePointer(player, event);
    if (event.type === "pointerdown" && event.button === 0) {
      canvas.setPointerCapture(event.pointerId);
      mouse.setButton(true);
      player.isTouched = true;
    } else if (event.type === "pointerup" || event.type === "pointercancel") {
      mouse.setButton(false);
    }
    player.redraw();
  };
  canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = follow;
}

/**
 * Whether a key works the focused element, and so is not for the scene.
 * @type {(focused: Element, key: string) => boolean}
 */
function worksPage(focused, key) {
  if (key === "Escape" && focused.closest("#drawer")) return true;
  if (focused.matches("[type=range]")) return key !== " " && SCROLLING_KEYS.test(key);
  if (focused.matches("button, [type=checkbox], [type=color]")) return key === " " || key === "Enter";
  return focused.matches("input, select");
}

/** @param {Player} player */
function followKeys(player) {
  const { keyboard } = player;
  addEventListener("keydown", (event) => {
    if (worksPage(/** @type {Element} */ (event.target), event.key)) return;
    if (SCROLLING_KEYS.test(event.key)) event.preventDefault();
    keyboard.setKey(event.keyCode, true);
    player.isTouched ||= event.key !== "Tab";
    player.redraw();
  });
  addEventListener("keyup", (event) => {
    keyboard.setKey(event.keyCode, false);
    player.redraw();
  });
  // A button that kept the focus after a click would take the space bar from the scene.
  addEventListener("click", ({ detail: clicks }) => {
    if (clicks > 0 && document.activeElement?.matches("button, [type=checkbox]")) player.canvas.focus();
  });
  // A page without the focus hears of no releases.
  addEventListener("blur", () => [...keyboard.held].forEach((code) => keyboard.setKey(code, false)));
}

/** @param {Player} player */
function followSize(player) {
  const { canvas } = player;
  const measure = () => {
    const { width, height } = canvas.getBoundingClientRect();
    player.fullSize = [width, height].map((side) => Math.round(side * devicePixelRatio));
    player.redraw();
  };
  // The window is resized too when only the density of its pixels changes.
  addEventListener("resize", measure);
  new ResizeObserver(measure).observe(canvas);
}

/** @param {Player} player */
function followVisibility(player) {
  let isOnScreen = true;
  const update = () => player.setVisible(isOnScreen && !document.hidden);
  document.addEventListener("visibilitychange", update);
  new IntersectionObserver((entries) => {
    isOnScreen = entries[entries.length - 1].isIntersecting;
    update();
  }).observe(player.canvas);
}

/** @param {Player} player */
export function followEvents(player) {
  if (player.piece.uses.pointer) followPointer(player);
  if (player.piece.uses.keyboard) followKeys(player);
  followSize(player);
  followVisibility(player);
}
