import { Lock } from "lucide-react";
import type { ConnectionState, ConnectionView, Health } from "../../bindings";
import { Age } from "./Age";
import styles from "./display.module.css";
import { Chip, Status } from "./Values";

export const CONNECTION_STATES: Record<ConnectionState, [Health, string]> = {
  closed: ["neutral", "Not connected"],
  connecting: ["working", "Connecting"],
  waiting: ["warning", "Waiting"],
  live: ["healthy", "Live"],
  offline: ["neutral", "Offline"],
  reconnecting: ["warning", "Reconnecting"],
  stale: ["warning", "Stale"],
  replaced: ["failing", "Replaced"],
  forbidden: ["failing", "Forbidden"],
  signIn: ["failing", "Sign in again"],
  failed: ["failing", "Failed"],
};

/** Its size is the CSS variable `--avatar`. */
export function ConnectionAvatar({ connection: { settings, initials } }: { connection: ConnectionView }) {
  return (
    <span
      className={styles.avatar}
      style={{ background: `var(--colour-${settings.colour})` }}
      data-initials={initials}
      data-long={initials.length > 2 || undefined}
      aria-hidden
    />
  );
}

export function ConnectionBadge({ connection }: { connection: ConnectionView }) {
  const { name, production, readOnly } = connection.settings;
  return (
    <span className={styles.badge}>
      <ConnectionAvatar connection={connection} />
      <span className="truncate">{name}</span>
      {production && <Chip health="failing">Production</Chip>}
      {readOnly && <Lock role="img" aria-label="Read-only" />}
    </span>
  );
}

export function ConnectionStatus({ connection: { state, since } }: { connection: ConnectionView }) {
  const [health, word] = CONNECTION_STATES[state];
  return (
    <Status health={health}>
      {word}
      {state === "stale" && since && (
        <>
          {" for "}
          <Age time={since} />
        </>
      )}
    </Status>
  );
}
