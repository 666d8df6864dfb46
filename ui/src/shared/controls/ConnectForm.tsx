import type { FormEvent, ReactNode } from "react";
import { Row, Stack } from "../display/Layout";
import { FailureNotice } from "../display/States";
import { useAction } from "../live";
import { Button } from "./Button";
import { Form, Input, Labelled } from "./Inputs";

export interface ConnectFormProps {
  onAdded: (connection: string) => void;
}

interface Props extends ConnectFormProps {
  /** `field` gives what the control of that `name` holds. */
  add: (field: (name: string) => string) => Promise<string>;
  /** Below the button. */
  notice?: ReactNode;
  children: ReactNode;
}

/** The frame of a form that adds a connection: its own fields, then a name and the button. */
export function ConnectForm({ add, onAdded, notice, children }: Props) {
  const { run, busy, failure } = useAction();
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    if (!busy) run(() => add((name) => String(form.get(name))).then(onAdded));
  };
  return (
    <Form onSubmit={submit}>
      <Stack>
        {children}
        <Labelled label="Name">{(control) => <Input {...control} name="name" placeholder="Optional" />}</Labelled>
        <FailureNotice failure={failure} />
        <Row style={{ justifyContent: "flex-end" }}>
          <Button variant="primary" type="submit" busy={busy}>
            Connect
          </Button>
        </Row>
        {notice}
      </Stack>
    </Form>
  );
}
