import { ArrowLeft, ArrowRight, FolderOpen, House, LayoutGrid, Monitor, Moon, Search, Sun } from "lucide-react";
import { create } from "zustand";
import { commands } from "../bindings";
import { ACROSS, type AppCommand, attempt, go } from "../shared";
import { setTheme } from "./theme";

export const usePaletteOpen = create(() => false);

export async function openFolder() {
  const connection = await attempt(commands.openFolder);
  if (connection) go({ connection });
}

export const THEME_COMMANDS: AppCommand[] = [
  { id: "theme-system", label: "Use the system's theme", icon: Monitor, run: () => setTheme("system") },
  { id: "theme-light", label: "Use the light theme", icon: Sun, run: () => setTheme("light") },
  { id: "theme-dark", label: "Use the dark theme", icon: Moon, run: () => setTheme("dark") },
];

/** The native menu names these by id. */
export const APP_COMMANDS: AppCommand[] = [
  { id: "palette", label: "Search", icon: Search, run: () => usePaletteOpen.setState(true, true) },
  { id: "home", label: "All connections", icon: House, run: () => go({}) },
  { id: "across", label: "Across clusters", icon: LayoutGrid, run: () => go({ connection: ACROSS }) },
  { id: "open-folder", label: "Open a folder…", icon: FolderOpen, run: openFolder },
  { id: "back", label: "Back", icon: ArrowLeft, run: () => history.back() },
  { id: "forward", label: "Forward", icon: ArrowRight, run: () => history.forward() },
  ...THEME_COMMANDS,
];

export const runCommand = (id: string) => APP_COMMANDS.find((command) => command.id === id)?.run();
