import { preference, setPreference } from "../shared";

export type Theme = "system" | "light" | "dark";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function paint() {
  const theme = preference<Theme>("theme", "system");
  document.documentElement.dataset.theme = theme === "system" ? (systemIsDark.matches ? "dark" : "light") : theme;
}

export function followTheme() {
  paint();
  systemIsDark.addEventListener("change", paint);
}

export function setTheme(theme: Theme) {
  setPreference("theme", theme);
  paint();
}
