import { CircleAlert, CircleCheck, Info, LoaderCircle, Lock, type LucideIcon, TriangleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import type { Failure, Freshness, Health } from "../../bindings";
import { asFailure } from "../failure";
import { Age } from "./Age";
import styles from "./display.module.css";

export function Spinner() {
  return <LoaderCircle className={styles.spinner} />;
}

const ICONS = { failing: CircleAlert, warning: TriangleAlert, working: Info, healthy: CircleCheck, neutral: Info };

export function Notice({
  health = "neutral",
  action,
  children,
}: {
  health?: Health;
  action?: ReactNode;
  children: ReactNode;
}) {
  const Icon = ICONS[health];
  return (
    <div className={styles.notice} data-health={health} role={health === "failing" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function FailureNotice({ failure }: { failure: Failure | null | undefined }) {
  return failure && <Notice health="failing">{failure.message}</Notice>;
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  health?: Health;
  actions?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, health = "neutral", actions, children }: EmptyStateProps) {
  return (
    <div className={styles.state} data-health={health}>
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {actions && <div>{actions}</div>}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div className={styles.state} role="status">
      <span className="muted">
        <Spinner />
      </span>
      <p>{children}</p>
    </div>
  );
}

export function FailedState({ failure, actions }: { failure: Pick<Failure, "code" | "message">; actions?: ReactNode }) {
  const look =
    failure.code === "forbidden"
      ? ({ icon: Lock, title: "Not allowed", health: "warning" } as const)
      : ({ icon: CircleAlert, title: "This did not load", health: "failing" } as const);
  return (
    <EmptyState {...look} actions={actions}>
      {failure.message}
    </EmptyState>
  );
}

/** Says so when what is shown is old, or only a part. */
export function FreshnessNotice({ freshness: { availability, since, cause, namespaces } }: { freshness: Freshness }) {
  if (availability === "partial") {
    return (
      <Notice>
        You may read only these namespaces: {namespaces.join(", ")}. Add others in the connection's settings.
      </Notice>
    );
  }
  return (
    availability === "stale" && (
      <Notice health="warning">
        <strong>Not updated for {since && <Age time={since} />}.</strong> {cause}
      </Notice>
    )
  );
}

/** Waits for lazily loaded children (with `quiet`, unseen), and confines their failure to their own place. */
export class Contained extends Component<{ quiet?: boolean; children: ReactNode }, { failure?: Failure }> {
  override state: { failure?: Failure } = {};

  static getDerivedStateFromError = (thrown: unknown) => ({ failure: asFailure(thrown) });

  override render() {
    if (this.state.failure)
      return <Notice health="failing">This part could not be drawn: {this.state.failure.message}</Notice>;
    return <Suspense fallback={!this.props.quiet && <Loading />}>{this.props.children}</Suspense>;
  }
}
