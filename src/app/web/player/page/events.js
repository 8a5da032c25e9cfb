// Tells the player about the pointer, the keys, the canvas's size, and whether anyone can see the picture.

/** @import { Player } from "../player.js" */

/** The keys that would scroll the page around a frame. */
const SCROLLING_KEYS = /^( |Arrow|Page|Home$|End$)/;

/** @param {Player} player */
function followPointer(player) {
  const { canvas, mouse } = player;
  // A finger on a picture that ignores it still scrolls the page around a frame.
  canvas.style.touchAction = "none";
  /** @param {PointerEvent} event */
  const follow = (event) => {
    if (!event.isPrimary) return;
    const { left, bottom } = canvas.getBoundingClientRect();
    if (event.type !== "pointercancel") mouse.moveTo([event.clientX - left, bottom - event.clientY]);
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

/** @param {Player} player */
function followKeys(player) {
  const { keyboard } = player;
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const worksButton = target.matches("button") && [" ", "Enter"].includes(event.key);
    if (worksButton || target.closest("#drawer")) return;
    if (SCROLLING_KEYS.test(event.key)) event.preventDefault();
    keyboard.setKey(event.keyCode, true);
    player.isTouched ||= event.key !== "Tab";
    player.redraw();
  });
  addEventListener("keyup", (event) => {
    keyboard.setKey(event.keyCode, false);
    player.redraw();
  });
  // A page without the focus hears of no releases.
  addEventListener("blur", () => [...keyboard.held].forEach((code) => keyboard.setKey(code, false)));
}

/** @param {Player} player */
function followSize(player) {
  const { canvas } = player;
  const measure = () => {
    const { width, height } = canvas.getBoundingClientRect();
    player.mouse.area = [width, height];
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
