import { commands } from "../bindings";
import { KeychainNotice } from "../change";
import { ConnectForm, type ConnectFormProps, Input, Labelled, TextArea } from "../shared";

export function PodlingForm({ onAdded }: ConnectFormProps) {
  return (
    <ConnectForm
      onAdded={onAdded}
      notice={<KeychainNotice />}
      add={(field) => commands.addPodling(field("name"), field("address"), field("token"))}
    >
      <Labelled label="Address">
        {(control) => <Input {...control} name="address" required placeholder="http://host:8080" />}
      </Labelled>
      <Labelled
        label="Token"
        help="Only for a proxy in front of the master. It is stored sealed, and never sent to a worker."
      >
        {(control) => <Input {...control} name="token" type="password" />}
      </Labelled>
    </ConnectForm>
  );
}

export function PodAgentForm({ onAdded }: ConnectFormProps) {
  return (
    <ConnectForm onAdded={onAdded} add={(field) => commands.addPodAgents(field("name"), field("addresses"))}>
      <Labelled
        label="Addresses"
        help="One on each line. An agent listens on port 1 inside its pod, so each needs a tunnel."
      >
        {(control) => <TextArea {...control} name="addresses" required placeholder="http://localhost:9001" />}
      </Labelled>
    </ConnectForm>
  );
}
