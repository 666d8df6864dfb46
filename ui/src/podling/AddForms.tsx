import type { FormEvent, ReactNode } from "react";
import { commands } from "../bindings";
import { KeychainNotice } from "../change";
import { Button, FailureNotice, Input, Labelled, Row, Stack, TextArea, useAction } from "../shared";

interface Props {
  onAdded: (connection: string) => void;
}

interface AddFormProps extends Props {
  add: (field: (name: string) => string) => Promise<string>;
  children: ReactNode;
}

function AddForm({ add, onAdded, children }: AddFormProps) {
  const { run, busy, failure } = useAction();
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    if (!busy) run(() => add((name) => String(form.get(name))).then(onAdded));
  };
  return (
    <form onSubmit={submit}>
      <Stack>
        {children}
        <Labelled label="Name">{(control) => <Input {...control} name="name" placeholder="Optional" />}</Labelled>
        <FailureNotice failure={failure} />
        <Row>
          <Button variant="primary" type="submit" busy={busy}>
            Connect
          </Button>
        </Row>
      </Stack>
    </form>
  );
}

export function PodlingForm({ onAdded }: Props) {
  return (
    <AddForm onAdded={onAdded} add={(field) => commands.addPodling(field("name"), field("address"), field("token"))}>
      <Labelled label="Address">
        {(control) => <Input {...control} name="address" required placeholder="http://host:8080" />}
      </Labelled>
      <Labelled
        label="Token"
        help="Only for a proxy in front of the master. It is kept in the system's keychain, and never sent to a worker."
      >
        {(control) => <Input {...control} name="token" type="password" />}
      </Labelled>
      <KeychainNotice />
    </AddForm>
  );
}

export function PodAgentForm({ onAdded }: Props) {
  return (
    <AddForm onAdded={onAdded} add={(field) => commands.addPodAgents(field("name"), field("addresses"))}>
      <Labelled
        label="Addresses"
        help="One on each line. An agent listens on port 1 inside its pod, so each needs a tunnel."
      >
        {(control) => <TextArea {...control} name="addresses" required placeholder="http://localhost:9001" />}
      </Labelled>
    </AddForm>
  );
}
