import { type SyntheticEvent, useId, useState } from "react";
import { type Colour, type ConnectionSettings, type ConnectionView, commands, SAMPLE } from "../bindings";
import {
  Button,
  can,
  Dialog,
  FailureNotice,
  Form,
  go,
  Input,
  Labelled,
  Notice,
  Row,
  Stack,
  Switch,
  useAction,
} from "../shared";
import { GroupField } from "./GroupField";
import styles from "./home.module.css";

const COLOURS: Colour[] = ["slate", "blue", "teal", "green", "amber", "red", "violet", "pink"];

export function SettingsDialog({ connection, onClose }: { connection: ConnectionView; onClose: () => void }) {
  const { id, address, context, removable, open } = connection;
  const [settings, setSettings] = useState(connection.settings);
  const [namespaces, setNamespaces] = useState(settings.namespaces.join(", "));
  const [resetting, setResetting] = useState(false);
  const { run, failure } = useAction();
  const form = useId();

  const change = (changes: Partial<ConnectionSettings>) => setSettings({ ...settings, ...changes });
  const finish = (work: () => Promise<unknown>) => run(() => work().then(onClose));
  const leave = (work: (id: string) => Promise<unknown>) => () => {
    // The connection on screen would open again at once.
    go({});
    finish(() => work(id));
  };
  const save = (event: SyntheticEvent) => {
    event.preventDefault();
    finish(() =>
      commands.configureConnection(id, { ...settings, namespaces: namespaces.split(/[\s,]+/).filter(Boolean) }),
    );
  };

  const footer = (
    <>
      {id === SAMPLE && <Button onClick={() => setResetting(true)}>Reset…</Button>}
      {removable && <Button onClick={leave(commands.removeConnection)}>Forget</Button>}
      {open && <Button onClick={leave(commands.disconnect)}>Disconnect</Button>}
      <Button className={styles.last} variant="primary" type="submit" form={form}>
        Save
      </Button>
    </>
  );
  const reset = (
    <Button small variant="danger" onClick={() => finish(commands.resetSample)}>
      Reset the Sample
    </Button>
  );
  return (
    <Dialog title="Connection settings" connection={{ ...connection, settings }} onClose={onClose} footer={footer}>
      <Form id={form} onSubmit={save}>
        <Stack gap={4}>
          <Labelled label="Name" help={context ? `The context ${context}, at ${address}` : address}>
            {(control) => (
              <Input
                {...control}
                placeholder={context ? "A short name, made from the context's" : undefined}
                value={settings.name}
                onChange={(event) => change({ name: event.target.value })}
              />
            )}
          </Labelled>
          <GroupField value={settings.group} onChange={(group) => change({ group })} />
          <Row gap={5}>
            <Switch checked={settings.pinned} onChange={(pinned) => change({ pinned })}>
              Pinned
            </Switch>
            <Switch checked={settings.hidden} onChange={(hidden) => change({ hidden })}>
              Hidden
            </Switch>
          </Row>
          <fieldset className={styles.colours}>
            <legend>Colour</legend>
            {COLOURS.map((colour) => (
              <input
                key={colour}
                type="radio"
                name="colour"
                aria-label={colour}
                style={{ background: `var(--colour-${colour})` }}
                checked={settings.colour === colour}
                onChange={() => change({ colour })}
              />
            ))}
          </fieldset>
          <div className={styles.guard}>
            <Switch
              checked={settings.readOnly}
              disabled={can(connection, "rendered")}
              onChange={(readOnly) => change({ readOnly })}
            >
              Read-only
            </Switch>
            <p>Refuses every write, terminal and port forward.</p>
          </div>
          <div className={styles.guard}>
            <Switch checked={settings.production} onChange={(production) => change({ production })}>
              Production
            </Switch>
            <p>A destructive change needs the name typed first.</p>
          </div>
          {connection.fromKubeconfig && (
            <p className="muted">These two hold for every context that leads to this cluster.</p>
          )}
          <Labelled
            label="Namespaces"
            help="If you may not read every namespace, name the ones that you may, with commas between."
          >
            {(control) => (
              <Input {...control} value={namespaces} onChange={(event) => setNamespaces(event.target.value)} />
            )}
          </Labelled>
        </Stack>
      </Form>
      {resetting && (
        <Notice health="warning" action={reset}>
          Your changes to the Sample's files will be lost.
        </Notice>
      )}
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
