import { LogIn, RefreshCw } from "lucide-react";
import { type ConnectionGap, commands } from "../bindings";
import { Button, count, Notice, useConnection } from "../shared";
import styles from "./across.module.css";

const MOST_NAMED = 6;

function Names({ gaps }: { gaps: ConnectionGap[] }) {
  const names = gaps.map(({ name }) => name);
  const more = names.length > MOST_NAMED && ` and ${count(names.length - MOST_NAMED)} more`;
  return (
    <strong title={more ? names.join("\n") : undefined}>
      {names.slice(0, MOST_NAMED).join(", ")}
      {more}
    </strong>
  );
}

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
          Still waiting for <Names gaps={waiting} />.
        </Notice>
      )}
      {having("unavailable", "incomplete").map((gap) => (
        <Notice key={gap.connection} health="warning" action={gap.cause === "unavailable" && <Retry gap={gap} />}>
          <strong>{gap.name}:</strong> {gap.why}
        </Notice>
      ))}
      {unserved.length > 0 && (
        <Notice>
          This kind is not served by <Names gaps={unserved} />.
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
