import { commands } from "../bindings";
import { KeychainNotice } from "../change";
import { ConnectForm, type ConnectFormProps, Input, Labelled, Select, useOfferedConnections } from "../shared";
import { isCluster } from "./kinds";

const add = (field: (name: string) => string) =>
  commands.addKubefate({
    name: field("name"),
    address: field("address"),
    username: field("username"),
    password: field("password"),
    cluster: field("cluster") || null,
  });

export function KubeFateForm({ onAdded }: ConnectFormProps) {
  // What a closed connection leads to is not known until it opens.
  const clusters = useOfferedConnections().filter((connection) => !connection.open || isCluster(connection));
  return (
    <ConnectForm add={add} onAdded={onAdded} notice={<KeychainNotice />}>
      <Labelled
        label="Address"
        help="With its port, if it is behind a NodePort. If its cluster is listed here, use Connect on that cluster's Federation page instead, which needs no address or password."
      >
        {(control) => <Input {...control} name="address" required placeholder="http://kubefate.example.com" />}
      </Labelled>
      <Labelled label="User name">
        {(control) => <Input {...control} name="username" required defaultValue="admin" />}
      </Labelled>
      <Labelled label="Password" help="Sealed with a key in the system's keychain.">
        {(control) => <Input {...control} name="password" required type="password" />}
      </Labelled>
      <Labelled label="Its Kubernetes cluster" help="Gives module health and free node ports, and creates namespaces.">
        {(control) => (
          <Select {...control} name="cluster">
            <option value="">Not paired</option>
            {clusters.map(({ id, settings }) => (
              <option key={id} value={id}>
                {settings.name}
              </option>
            ))}
          </Select>
        )}
      </Labelled>
    </ConnectForm>
  );
}
