import { Channel } from "@tauri-apps/api/core";
import { type ConnectionView, commands, events } from "../bindings";
import {
  ACROSS,
  focusNextPart,
  followFailedViews,
  go,
  hasShortcutKey,
  href,
  loadPreferences,
  type Place,
  preference,
  setPreference,
  toast,
  useConnections,
  usePlace,
} from "../shared";
import { runCommand } from "./commands";
import { sweepStyleCache } from "./styleCache";
import { followTheme } from "./theme";

const LAST_PLACE = "place";

/** Everything that must be known before the first frame. */
export async function start() {
  const [{ requested, fallback, preferences, warning }] = await Promise.all([
    commands.start(),
    followConnections(),
    loadFonts(),
  ]);
  loadPreferences(preferences);
  followTheme();
  sweepStyleCache();
  if (!location.hash)
    go(requested ? { connection: requested } : (lastPlace() ?? { connection: fallback ?? undefined }), {
      replace: true,
    });
  usePlace.subscribe((place) => setPreference(LAST_PLACE, place));
  if (warning) toast(warning, "warning");

  // Some views have no place of their own in which to say so.
  followFailedViews((failure) => toast(failure.message, "failing"));
  events.menuChosen.listen(({ payload }) => runCommand(payload));
  window.addEventListener("keydown", shortcuts);
  // Contexts are usually added in a terminal, just before the user comes back.
  window.addEventListener("focus", () => commands.reloadConnections());
}

/** A font that came after the first frame would have the whole window laid out and painted again. */
function loadFonts() {
  return Promise.allSettled([400, 500, 600].map((weight) => document.fonts.load(`${weight} 13px Inter`)));
}

function followConnections() {
  return new Promise((arrived, failed) => {
    const channel = new Channel<ConnectionView[]>((all) => arrived(useConnections.setState(all, true)));
    commands.watchConnections(channel).catch(failed);
  });
}

function lastPlace() {
  const place = preference<Place | null>(LAST_PLACE, null);
  const gone =
    place?.connection && ![ACROSS, ...useConnections.getState().map(({ id }) => id)].includes(place.connection);
  return place && !gone ? href(place) : undefined;
}

function shortcuts(event: KeyboardEvent) {
  if (event.key === "F6" && !event.defaultPrevented) return focusNextPart(event.shiftKey ? -1 : 1);
  const typing = event.target instanceof HTMLElement && event.target.closest("input, textarea, [contenteditable]");
  const history = event.altKey && !typing && { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  const command = hasShortcutKey(event) && event.key === "k" ? "palette" : history;
  if (!command || event.defaultPrevented) return;
  event.preventDefault();
  runCommand(command);
}
