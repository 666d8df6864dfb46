import { LogIn, RefreshCw } from "lucide-react";
import { type ConnectionGap, commands } from "../bindings";
import { Button, Notice, useConnection } from "../shared";
import styles from "./across.module.css";

const names = (gaps: ConnectionGap[]) => gaps.map(({ name }) => name).join(", ");

/** Names each connection whose share of the page is missing, incomplete or old. */
export function Gaps({ gaps }: { gaps: ConnectionGap[] }) {
  const having = (...causes: ConnectionGap["cause"][]) => gaps.filter(({ cause }) => causes.includes(cause));
  const [waiting, unserved] = [having("waiting"), having("notServed")];
  if (gaps.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long list scrolls
    <section className={styles.gaps} aria-label="Connections that are missing" tabIndex={0}>
      {waiting.length > 0 && (
        <Notice health="working">
          Still waiting for <strong>{names(waiting)}</strong>.
        </Notice>
      )}
      {having("unavailable", "incomplete").map((gap) => (
        <Notice key={gap.connection} health="warning" action={gap.cause === "unavailable" && <Retry gap={gap} />}>
          <strong>{gap.name}:</strong> {gap.why}
        </Notice>
      ))}
      {unserved.length > 0 && (
        <Notice>
          This kind is not served by <strong>{names(unserved)}</strong>.
        </Notice>
      )}
    </section>
  );
}

function Retry({ gap }: { gap: ConnectionGap }) {
  const signIn = useConnection(gap.connection)?.state === "signIn";
  const label = signIn ? "Sign in again" : "Try again";
  // The outcome arrives as the connection's gap.
  const retry = () => commands.reconnect(gap.connection).catch(() => {});
  return (
    <Button small icon={signIn ? LogIn : RefreshCw} aria-label={`${label}: ${gap.name}`} onClick={retry}>
      {label}
    </Button>
  );
}
