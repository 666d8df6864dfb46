import { commands } from "../bindings";
import { ConnectForm, type ConnectFormProps, Input, Labelled } from "../shared";

const add = (field: (name: string) => string) =>
  commands.addFateFlow({
    name: field("name"),
    address: field("address"),
    appId: field("appId"),
    secret: field("secret"),
  });

export function FateFlowForm({ onAdded }: ConnectFormProps) {
  return (
    <ConnectForm add={add} onAdded={onAdded}>
      <Labelled label="Address" help="Its HTTP port, usually 9380. The version is detected.">
        {(control) => <Input {...control} name="address" required placeholder="http://fateflow.example.com:9380" />}
      </Labelled>
      <Labelled label="App id" help="Only where client authentication is on. In 1.x this is the http_app_key.">
        {(control) => <Input {...control} name="appId" placeholder="Optional" />}
      </Labelled>
      <Labelled
        label="Secret"
        help="The app's token, or the http_secret_key. Sealed with a key in the system's keychain."
      >
        {(control) => <Input {...control} name="secret" type="password" placeholder="Optional" />}
      </Labelled>
    </ConnectForm>
  );
}
