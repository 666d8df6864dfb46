import { X } from "lucide-react";
import { Toast } from "radix-ui";
import { create } from "zustand";
import type { Health } from "../../bindings";
import { IconButton } from "../controls/Button";
import { asFailure } from "../failure";
import styles from "./display.module.css";
import { Notice } from "./States";

const useToasts = create<{ text: string; health: Health }[]>(() => []);

const dismiss = (text: string) => useToasts.setState((all) => all.filter((shown) => shown.text !== text), true);

export function toast(text: string, health: Health = "healthy") {
  dismiss(text);
  useToasts.setState((all) => [...all, { text, health }], true);
}

/** Runs work that has no place of its own to show a failure. */
export async function attempt<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (thrown) {
    toast(asFailure(thrown).message, "failing");
  }
}

export function copyText(text: string) {
  return attempt(async () => {
    await navigator.clipboard.writeText(text);
    toast("Copied to the clipboard");
  });
}

export function Toasts() {
  return (
    <Toast.Provider>
      {useToasts().map(({ text, health }) => (
        <Toast.Root
          key={text}
          className={styles.toast}
          duration={health === "healthy" ? 3000 : 20_000}
          onOpenChange={() => dismiss(text)}
        >
          <Notice health={health} action={<IconButton small icon={X} label="Dismiss" onClick={() => dismiss(text)} />}>
            {text}
          </Notice>
        </Toast.Root>
      ))}
      <Toast.Viewport className={styles.toasts} />
    </Toast.Provider>
  );
}
