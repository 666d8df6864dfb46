import { type FormEvent, useId, useState } from "react";
import { create } from "zustand";
import { commands } from "../bindings";
import {
  Button,
  Dialog,
  FailureNotice,
  Form,
  Input,
  Labelled,
  type ObjectContext,
  Row,
  Stack,
  useAction,
  useQuery,
} from "../shared";
import styles from "./dock.module.css";
import { openForwards } from "./tabs";

const useAsked = create<{ object?: ObjectContext | undefined }>(() => ({}));

export const askForForward = (object: ObjectContext) => useAsked.setState({ object });

const close = () => useAsked.setState({ object: undefined });

export function ForwardDialog() {
  const { object } = useAsked();
  return object && <Ask object={object} />;
}

function Ask({ object }: { object: ObjectContext }) {
  const form = useId();
  const declared = useQuery(commands.declaredPorts, [object.reference]);
  const [typed, setTyped] = useState<string>();
  const [local, setLocal] = useState("");
  const { busy, failure, run } = useAction();
  const port = typed ?? String(declared.value?.[0]?.port ?? "");
  const submit = (event: FormEvent) => {
    event.preventDefault();
    run(async () => {
      await commands.startForward(object.reference, port, local);
      openForwards();
      close();
    });
  };
  return (
    <Dialog
      title={`Forward a port of ${object.name}`}
      connection={object.connection}
      onClose={close}
      footer={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button variant="primary" type="submit" form={form} busy={busy}>
            Forward
          </Button>
        </>
      }
    >
      <Form id={form} onSubmit={submit}>
        <Stack>
          <Labelled label="Port">
            {(control) => (
              <Input {...control} inputMode="numeric" value={port} onChange={(event) => setTyped(event.target.value)} />
            )}
          </Labelled>
          {declared.value && declared.value.length > 1 && (
            <Row gap={1} className={styles.ports}>
              {declared.value.map((each) => (
                <Button key={each.port} small onClick={() => setTyped(String(each.port))}>
                  {each.port} {each.name}
                </Button>
              ))}
            </Row>
          )}
          <Labelled label="Local port" help="It opens on 127.0.0.1, so only this computer can reach it.">
            {(control) => (
              <Input
                {...control}
                inputMode="numeric"
                placeholder="Automatic"
                value={local}
                onChange={(event) => setLocal(event.target.value)}
              />
            )}
          </Labelled>
          <FailureNotice failure={failure ?? declared.failure} />
        </Stack>
      </Form>
    </Dialog>
  );
}
