import { Key } from "webdriverio";

/** More presses than this to get to a control, and a person would have given up. */
const MOST_PRESSES = 120;
const ARROWED = ["menuitem", "menuitemcheckbox", "option", "radio", "tab"];
const TOGGLED = ["checkbox", "switch", "radio"];

/** The key that leads from the focus towards the control, or null once it is there. */
function nextKey(target: Element, arrowed: boolean) {
  const focused = document.activeElement ?? document.body;
  const pointedAt = document.getElementById(focused.getAttribute("aria-activedescendant") ?? "") ?? focused;
  if (focused === target || pointedAt === target) return null;
  const isAhead = Boolean(pointedAt.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING);
  const group = target.closest("[role=menu], [role=listbox], [role=radiogroup], [role=tablist], fieldset");
  if (arrowed && group && (group.contains(focused) || focused.getAttribute("aria-controls") === group.id)) {
    if (group.matches("[role=tablist]")) return isAhead ? "ArrowRight" : "ArrowLeft";
    return isAhead || !group.contains(pointedAt) ? "ArrowDown" : "ArrowUp";
  }
  const [from, to] = [focused, target].map((element) => element.closest("tr[aria-rowindex]:has(th a)"));
  if (from && to && from !== to) return isAhead ? "ArrowDown" : "ArrowUp";
  return isAhead ? "Tab" : "ShiftTab";
}

/** Moves the focus to a control with Tab and the arrow keys. */
export async function reach(browser: WebdriverIO.Browser, control: WebdriverIO.Element, role: string) {
  for (let presses = 0; presses <= MOST_PRESSES; presses++) {
    const key = await browser.execute(nextKey, control as unknown as Element, ARROWED.includes(role));
    if (!key) return;
    await browser.keys(key === "ShiftTab" ? [Key.Shift, Key.Tab] : [Key[key]]);
  }
  throw new Error(`${MOST_PRESSES} keys did not get to it.`);
}

export async function activate(browser: WebdriverIO.Browser, control: WebdriverIO.Element, role: string) {
  await reach(browser, control, role);
  await browser.keys([TOGGLED.includes(role) ? Key.Space : Key.Enter]);
}

/** Picks an option of a native select with the arrow keys. */
export async function stepTo(browser: WebdriverIO.Browser, select: WebdriverIO.Element, option: string) {
  await reach(browser, select, "combobox");
  const { wanted, current } = await browser.execute(
    ({ options, selectedIndex }, text) => ({
      wanted: [...options].findIndex((each) => each.text.startsWith(text)),
      current: selectedIndex,
    }),
    select as unknown as HTMLSelectElement,
    option,
  );
  if (wanted < 0) throw new Error(`There is no option ${option}.`);
  for (let left = Math.abs(wanted - current); left > 0; left--)
    await browser.keys([wanted > current ? Key.ArrowDown : Key.ArrowUp]);
}
