import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";
import { copyText, hasShortcutKey } from "../shared";

const token = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

function theme(): ITheme {
  return {
    background: token("--surface"),
    foreground: token("--text"),
    cursor: token("--accent"),
    cursorAccent: token("--surface"),
    selectionBackground: token("--accent-fill"),
    red: token("--failing"),
    green: token("--healthy"),
    yellow: token("--warning"),
    blue: token("--accent"),
  };
}

/** xterm measures its cells once, so the font has to be there first. */
export const fontLoaded = document.fonts.load(`${token("--text-sm")} ${token("--font-mono")}`).catch(() => []);

/** A terminal screen that fills `host` and follows the app's theme. `leave` takes the keyboard out of it. */
export function createScreen(host: HTMLElement, leave: () => void) {
  const screen = new Terminal({
    fontFamily: token("--font-mono"),
    fontSize: Number.parseFloat(token("--text-sm")),
    theme: theme(),
    minimumContrastRatio: 4.5,
    scrollback: 10_000,
    // A program in the container must not be able to offer links that open in the app.
    linkHandler: { activate: () => {} },
  });
  const fit = new FitAddon();
  screen.loadAddon(fit);
  screen.open(host);
  fit.fit();
  screen.attachCustomKeyEventHandler((event) => {
    const action =
      hasShortcutKey(event) &&
      event.shiftKey &&
      { KeyC: () => copyText(screen.getSelection()), KeyM: leave }[event.code];
    if (action && event.type === "keydown") action();
    return !action;
  });

  const size = new ResizeObserver(() => fit.fit());
  size.observe(host);
  const look = new MutationObserver(() => {
    screen.options.theme = theme();
  });
  look.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  const dispose = () => {
    size.disconnect();
    look.disconnect();
    screen.dispose();
  };
  return { screen, dispose };
}
