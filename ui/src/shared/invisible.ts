import { HARMLESS, INVISIBLE } from "../bindings";

const ANY = new RegExp(`(?![\\t\\n])${INVISIBLE}`, "u");
const EACH = new RegExp(`(${HARMLESS})|${INVISIBLE}`, "gu");
/** These read their text back from the page, so it must stay as they wrote it. Editors draw marks of their own. */
const EDITED = "textarea, style, .cm-content, .xterm";

export const markOf = (code: number) => `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`;

/** The text with a mark such as `‹U+202E›` in place of each character that draws nothing or reorders others. */
export const marked = (text: string) =>
  text.replace(EACH, (found, harmless?: string) => harmless ?? markOf(found.codePointAt(0) ?? 0));

/**
 * Marks such characters in all that is drawn under `root`, before it is painted. So no screen has to remember to, and
 * names, keys and drafts stay as they are. React never reads a text back from the page. Returns the way to stop.
 */
export function markInvisible(root: Node) {
  const observer = new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes) {
      if (type === "childList") addedNodes.forEach(markTree);
      else markNode(target);
    }
  });
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["title"] });
  return () => observer.disconnect();
}

function markTree(root: Node) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node: Node | null = root; node; node = walker.nextNode()) markNode(node);
}

function markNode(node: Node) {
  const text = node instanceof Element ? node.getAttribute("title") : node.nodeValue;
  if (!text || !ANY.test(text) || marked(text) === text) return;
  if (node instanceof Element) return node.setAttribute("title", marked(text));
  const parent = node.parentElement;
  if (parent?.closest(EDITED)) return;
  // An option with no value of its own has its text for one.
  if (parent instanceof HTMLOptionElement) parent.setAttribute("value", parent.value);
  node.nodeValue = marked(text);
}
