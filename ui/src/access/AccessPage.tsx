import { go, Page, type PageProps, Segmented } from "../shared";
import { AccountView } from "./AccountView";
import { WhoCanView } from "./WhoCanView";

const QUESTIONS = [
  { value: "action", label: "Who can do this" },
  { value: "account", label: "What can this account do" },
] as const;

export function AccessPage(props: PageProps) {
  const question = props.place.subject === "account" ? "account" : "action";
  const choice = (
    <Segmented
      label="Question"
      value={question}
      options={QUESTIONS}
      onChange={(subject) => go({ ...props.place, subject }, { replace: true })}
    />
  );
  return (
    <Page title="Access overview" note="By RBAC roles and bindings" actions={choice}>
      {question === "account" ? <AccountView {...props} /> : <WhoCanView {...props} />}
    </Page>
  );
}
