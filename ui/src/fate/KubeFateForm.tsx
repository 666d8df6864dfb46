import { useState } from "react";
import { commands, type KubeFateLogin } from "../bindings";
import { KeychainNotice } from "../change";
import { Button, FailureNotice, Input, Labelled, Row, Select, Stack, useAction, useConnections } from "../shared";
import styles from "./fate.module.css";
import { isCluster } from "./kinds";

export function KubeFateForm({ onAdded }: { onAdded: (connection: string) => void }) {
  const [login, setLogin] = useState<KubeFateLogin>({
    name: "",
    address: "",
    username: "admin",
    password: "",
    cluster: null,
  });
  const { busy, failure, run } = useAction();
  // What a closed connection leads to is not known until it opens.
  const clusters = useConnections().filter((connection) => !connection.open || isCluster(connection));
  const text = (key: Exclude<keyof KubeFateLogin, "cluster">) => ({
    value: login[key],
    onChange: ({ target }: { target: { value: string } }) => setLogin({ ...login, [key]: target.value }),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        run(async () => onAdded(await commands.addKubefate(login)));
      }}
    >
      <Stack>
        <Labelled label="Address" help="With its port, if it is behind a NodePort or a port forward.">
          {(control) => <Input required placeholder="http://kubefate.example.com" {...control} {...text("address")} />}
        </Labelled>
        <Labelled label="User name">{(control) => <Input required {...control} {...text("username")} />}</Labelled>
        <Labelled label="Password" help="Kept in the system keychain.">
          {(control) => <Input required type="password" {...control} {...text("password")} />}
        </Labelled>
        <Labelled
          label="Its Kubernetes cluster"
          help="Gives module health and free node ports, and creates namespaces."
        >
          {(control) => (
            <Select
              {...control}
              value={login.cluster ?? ""}
              onChange={({ target }) => setLogin({ ...login, cluster: target.value || null })}
            >
              <option value="">Not paired</option>
              {clusters.map(({ id, settings }) => (
                <option key={id} value={id}>
                  {settings.name}
                </option>
              ))}
            </Select>
          )}
        </Labelled>
        <Labelled label="Name">{(control) => <Input placeholder="Optional" {...control} {...text("name")} />}</Labelled>
        <KeychainNotice />
        <FailureNotice failure={failure} />
        <Row className={styles.submit}>
          <Button type="submit" variant="primary" busy={busy}>
            Connect
          </Button>
        </Row>
      </Stack>
    </form>
  );
}
