import { type FormEvent, type ReactNode, useId } from "react";
import type { AdminAction } from "../bindings";
import { Button, Dialog, Form } from "../shared";
import { type Chosen, dismiss, review, useQuestion } from "./act";
import styles from "./actions.module.css";

export function ActionQuestion() {
  const { asked } = useQuestion();
  return asked && <asked.dialog objects={asked.objects} first={asked.first} />;
}

interface Props extends Chosen {
  title: string;
  size?: "medium";
  /** The action as filled in so far, or what is missing. */
  action: AdminAction | string;
  onApplied?: () => unknown;
  children: ReactNode;
}

export function ActionDialog({ objects, first, title, size, action, onApplied, children }: Props) {
  const form = useId();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (typeof action !== "string") review(objects, action, onApplied);
  };
  const footer = (
    <>
      <Button onClick={dismiss}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" unavailable={typeof action === "string" ? action : undefined}>
        Review
      </Button>
    </>
  );
  return (
    <Dialog title={title} size={size} connection={first.connection} onClose={dismiss} footer={footer}>
      <Form id={form} className={styles.form} onSubmit={submit}>
        {children}
      </Form>
    </Dialog>
  );
}
