/** Under `LANG=C`, WebKitGTK gives "C" as the language. `Intl` refuses that, and so the chart library fails to load. */
export function ensureValidLanguage() {
  try {
    Intl.getCanonicalLocales(navigator.language);
  } catch {
    Object.defineProperty(navigator, "language", { value: "en" });
  }
}
