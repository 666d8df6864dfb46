let pressed = false;
const waiting: (() => void)[] = [];

function press() {
  pressed = true;
}

function release() {
  pressed = false;
  for (const work of waiting.splice(0)) setTimeout(work);
}

window.addEventListener("mousedown", press, true);
// A native menu or a drag keeps the button's release to itself.
for (const type of ["mouseup", "keydown", "change", "dragend"]) window.addEventListener(type, release, true);

/** Holds back what moves the layout while the mouse is down, or its target would slip away and the click be lost. */
export function afterClick(work: () => void) {
  if (pressed) waiting.push(work);
  else work();
}
