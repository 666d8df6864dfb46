import { KeyRound } from "lucide-react";
import { useEffect, useState } from "react";
import { commands, type PartyCertificate, type Reference } from "../bindings";
import { openReview, useFlow } from "../change";
import {
  Button,
  CellValue,
  FailureNotice,
  Notice,
  type ObjectContext,
  Panel,
  Section,
  SimpleTable,
  useLive,
  useQuery,
} from "../shared";
import { CLUSTER, FATE_CLUSTER } from "./kinds";
import { useScope } from "./scope";

const REREAD_MS = 30_000;

/** Secrets' values are not watched, so they are read again when `specs` changes, around any review, and now and then. */
function useCertificates(connections: string[], specs: unknown) {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), REREAD_MS);
    return () => clearInterval(timer);
  }, []);
  const round = ticks + useFlow(({ serial }) => serial);
  const read = (connections: string[], _specs: unknown, _round: number) => commands.certificateOverview(connections);
  const { value, failure } = useQuery(read, [connections, specs, round]);
  const generate = (party: Reference | null) => openReview(() => commands.proposeCertificates(connections, party));
  const button = ({ party, holder, stored }: PartyCertificate) => {
    const verb = stored ? "Renew" : "Generate";
    return (
      <Button small aria-label={`${verb} the certificates of ${holder}`} onClick={() => generate(party)}>
        {verb}
      </Button>
    );
  };
  return { certificates: value?.certificates ?? [], problem: value?.problem, failure, generate, button };
}

export function FederationCertificates({ connections, specs }: { connections: string[]; specs: unknown }) {
  const { certificates, problem, failure, generate, button } = useCertificates(connections, specs);
  if (certificates.length === 0 && !failure) return null;
  const rows = certificates.map((it) => [
    it.holder.replace(/^./, (letter) => letter.toUpperCase()),
    <code key="secret">{it.secret}</code>,
    <CellValue key="state" cell={it.state} />,
    it.authority,
    button(it),
  ]);
  const all = !failure && (
    <Button small icon={KeyRound} onClick={() => generate(null)}>
      Generate all anew
    </Button>
  );
  return (
    <Panel title="Certificates" actions={all}>
      <FailureNotice failure={failure} />
      {problem && <Notice health="warning">{problem}</Notice>}
      {!failure && (
        <SimpleTable label="Certificates" columns={["For", "Secret", "State", "Authority", "Actions"]} rows={rows} />
      )}
    </Panel>
  );
}

export function PartyCertificates(party: ObjectContext) {
  return [CLUSTER, FATE_CLUSTER].includes(party.reference.kind) && <OwnCertificates {...party} />;
}

function OwnCertificates({ reference }: ObjectContext) {
  const { scope } = useScope(reference.connection);
  const specs = useLive(commands.watchFederation, [scope]).value?.graph;
  const { certificates, button } = useCertificates(scope.connections, specs);
  const own = certificates.filter(
    ({ party }) => party.connection === reference.connection && party.key === reference.key,
  );
  const rows = own.map((it) => [it.secret, <CellValue key="state" cell={it.state} />, button(it)]);
  return (
    rows.length > 0 && (
      <Section title="Certificates">
        <SimpleTable label="Certificates of this party" columns={["Secret", "State", "Actions"]} rows={rows} />
      </Section>
    )
  );
}
