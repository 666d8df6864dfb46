import { RefreshCw } from "lucide-react";
import { type FormEvent, useEffect, useEffectEvent, useId, useState } from "react";
import { commands, type Review, type ReviewChoice } from "../bindings";
import {
  Button,
  contributions,
  Dialog,
  FailureNotice,
  Form,
  Input,
  Labelled,
  Loading,
  numbered,
  Slot,
  useAction,
  useConnection,
} from "../shared";
import { CheckProgress } from "./CheckProgress";
import styles from "./change.module.css";
import { closeFlow, closeOnLink, openProgress, type ReviewHandlers } from "./flow";

import { Offers } from "./Notes";
import { ReviewStepCard } from "./ReviewStepCard";
import { Consequences, VerdictBanner } from "./Verdict";

export function ReviewDialog({ propose, handlers }: { propose: () => Promise<Review>; handlers: ReviewHandlers }) {
  const [review, setReview] = useState<Review>();
  const [typed, setTyped] = useState(new Map<string, string>());
  const checking = useAction();
  const applying = useAction();
  const form = useId();

  const connection = useConnection(review?.connections[0]?.id ?? "");

  const load = (next: () => Promise<Review>) =>
    checking.run(async () => {
      const loaded = await next();
      setReview(loaded);
      if (loaded.refusals.length > 0) handlers.onRefused?.(loaded.refusals);
    });
  const start = useEffectEvent(() => load(propose));
  useEffect(() => void start(), []);

  const back = <Button onClick={closeFlow}>{handlers.onRefused ? "Back to editing" : "Cancel"}</Button>;
  const again = (
    <Button icon={RefreshCw} busy={checking.busy} onClick={() => load(propose)}>
      Check again
    </Button>
  );
  if (!review) {
    const footer = (
      <div className={styles.confirm}>
        <div className={styles.conditions}>{checking.busy && <CheckProgress />}</div>
        {again}
        {back}
        <Button variant="primary" unavailable="The change has not been checked yet.">
          {checking.failure ? "Not checked" : "Checking…"}
        </Button>
      </div>
    );
    return (
      <Dialog title="Review" size="large" onClose={closeFlow} footer={footer}>
        {checking.failure ? <FailureNotice failure={checking.failure} /> : <Loading>Checking the change…</Loading>}
      </Dialog>
    );
  }

  const { steps, connections, namesToType, blocked } = review;
  const answer = (question: string, choice: ReviewChoice) =>
    load(() => commands.answerReview(review.id, question, choice));
  const untyped = namesToType.find((name) => typed.get(name)?.trim() !== name.trim());
  const busy = applying.busy || checking.busy;
  const obstacle = blocked ?? (untyped && `Type “${untyped}” to confirm.`);
  const apply = (event: FormEvent) => {
    event.preventDefault();
    if (obstacle || busy) return;
    applying.run(async () => {
      const change = await commands.applyReview(review.id, [...typed.values()]);
      openProgress(change, handlers);
      const settled = await commands.settledChange(change);
      if (settled.refusals.length > 0) handlers.onRefused?.(settled.refusals);
      if (settled.state === "applied" || settled.state === "accepted") await handlers.onApplied?.(settled);
    });
  };
  const deletesOnly = steps.length > 0 && steps.every((step) => step.verb === "delete");
  const footer = (
    <Form id={form} className={styles.confirm} onSubmit={apply}>
      <div className={styles.conditions}>
        {checking.busy && <CheckProgress />}
        {blocked ? (
          <span role="status">{blocked}</span>
        ) : (
          namesToType.map((name) => (
            <Labelled key={name} label={`Type “${name}” to confirm`}>
              {(control) => (
                <Input
                  {...control}
                  value={typed.get(name) ?? ""}
                  onChange={(event) => setTyped(new Map(typed).set(name, event.target.value))}
                />
              )}
            </Labelled>
          ))
        )}
      </div>
      {again}
      {back}
      <Button type="submit" variant={review.destructive ? "danger" : "primary"} busy={busy} unavailable={obstacle}>
        {deletesOnly ? "Delete" : "Apply"}
      </Button>
    </Form>
  );
  return (
    <Dialog
      title={review.title}
      size="large"
      connection={connections.length === 1 ? connection : undefined}
      onClose={closeFlow}
      footer={footer}
    >
      <div className={styles.stack} onClickCapture={closeOnLink}>
        <VerdictBanner verdict={review.verdict} />
        <FailureNotice failure={applying.failure ?? checking.failure} />
        <Consequences notes={review.verdict.notes} />
        <Offers offers={review.offers} onAnswer={answer} />
        {numbered(steps).map(([position, { offers, title }]) => (
          <Offers key={position} offers={offers} about={steps.length > 1 ? title : undefined} onAnswer={answer} />
        ))}
        <Slot of={contributions("reviewSections")} props={{ review }} />
        {review.previews.map((previews) => (
          <Slot key={previews.connection} of={contributions("reviewPanels")} props={{ previews }} />
        ))}
        {numbered(steps).map(([position, step]) => (
          <ReviewStepCard
            key={`${position} ${step.title}`}
            step={step}
            connection={connections.length > 1 ? connections.find(({ id }) => id === step.connection) : undefined}
            onAnswer={answer}
          />
        ))}
      </div>
    </Dialog>
  );
}
