import { useMemo } from "react";
import { create } from "zustand";
import { commands } from "../bindings";
import { attempt } from "./display/Toasts";

const useStored = create<Partial<Record<string, string>>>(() => ({}));

export const loadPreferences = (stored: Partial<Record<string, string>>) => useStored.setState(stored, true);

export function preference<T>(name: string, otherwise: T): T {
  const json = useStored.getState()[name];
  return json === undefined ? otherwise : JSON.parse(json);
}

// One at a time, so that the last value set is the one that stays.
let saving: Promise<unknown> = Promise.resolve();

export function setPreference(name: string, value: unknown) {
  const json = JSON.stringify(value);
  if (json === useStored.getState()[name]) return;
  useStored.setState({ [name]: json });
  saving = saving.then(() => attempt(() => commands.setPreference(name, json)));
}

/** State that is remembered between runs. */
export function usePreference<T>(name: string, otherwise: T): [T, (value: T) => void] {
  const json = useStored((stored) => stored[name]) ?? JSON.stringify(otherwise);
  return [useMemo(() => JSON.parse(json), [json]), (value) => setPreference(name, value)];
}

const namespacesOf = (connection: string) => `namespaces/${connection}`;

/** The namespaces picked on a connection; none means all. */
export const useNamespaces = (connection: string) => usePreference<string[]>(namespacesOf(connection), []);

/** Where a new object goes: in the first namespace that is picked, if any is. */
export const firstNamespace = (connection: string) => preference<string[]>(namespacesOf(connection), [])[0] ?? null;
