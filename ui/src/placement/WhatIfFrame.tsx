import { X } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { create } from "zustand";
import type { ConnectionView } from "../bindings";
import { Button, IconButton, numbered, Panel } from "../shared";
import styles from "./whatIf.module.css";

export const WHAT_IF_PAGE = "what-if";

/** One scheduler's part of the What-if page. Its id is the page's subject. */
export interface WhatIfScene {
  id: string;
  label: string;
  when: (connection: ConnectionView) => boolean;
  component: ComponentType<{ connection: ConnectionView }>;
}

declare module "../shared/feature" {
  interface Feature {
    whatIfScenes?: WhatIfScene[];
  }
}

const useSupposed = create<Record<string, unknown[]>>(() => ({}));
const NONE: never[] = [];

/** A scene's changes. They last while the app runs, so that a look at another page loses nothing. */
export function useChanges<T>(connection: string, scene: string) {
  const id = `${connection} ${scene}`;
  const changes = useSupposed((all) => all[id] ?? NONE) as T[];
  return [changes, (next: T[]) => useSupposed.setState({ [id]: next })] as const;
}

/** The changes with more at their end. One that is there already moves to the end, so it is never listed twice. */
export function withChanges<T>(changes: T[], added: T[]) {
  const texts = added.map((change) => JSON.stringify(change));
  return [...changes.filter((change) => !texts.includes(JSON.stringify(change))), ...added];
}

interface Props<T> {
  changes: T[];
  onChange: (changes: T[]) => void;
  describe: (change: T) => string;
  /** The form that adds a change. */
  form: ReactNode;
  /** Under the list of changes. */
  footer?: ReactNode;
  /** The outcome, as panels. */
  children: ReactNode;
}

export function WhatIfFrame<T>({ changes, onChange, describe, form, footer, children }: Props<T>) {
  const clear = changes.length > 0 && (
    <Button small variant="ghost" onClick={() => onChange([])}>
      Start over
    </Button>
  );
  return (
    <div className={styles.frame}>
      <Panel title="Simulate" actions={clear}>
        {form}
        {changes.length > 0 && (
          <ol className={styles.changes} aria-label="Simulated changes">
            {numbered(changes.map(describe)).map(([key, text], position) => (
              <li key={key}>
                <span>{text}</span>
                <IconButton
                  small
                  icon={X}
                  label={`Remove: ${text}`}
                  onClick={() => onChange(changes.toSpliced(position, 1))}
                />
              </li>
            ))}
          </ol>
        )}
        {footer}
      </Panel>
      <div className={styles.outcome}>{children}</div>
    </div>
  );
}
