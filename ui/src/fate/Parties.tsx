import { Copy, Download, IdCard, Pencil } from "lucide-react";
import { useState } from "react";
import { commands, type FederationGraph, type FederationScope, type PartyNode, type Reference } from "../bindings";
import { openEditor } from "../editor";
import {
  attempt,
  Button,
  CellValue,
  ConnectionBadge,
  copyText,
  Dialog,
  FailureNotice,
  IconButton,
  ObjectLink,
  Panel,
  Row,
  SimpleTable,
  Stack,
  toast,
  useConnections,
  useQuery,
} from "../shared";
import { AddressForm, type SetAddress } from "./AddressForm";
import styles from "./fate.module.css";
import { PartyServices } from "./PartyServices";
import { AtSite } from "./RunningParty";
import { foreignNote, nodeTitle } from "./words";

interface Props {
  graph: FederationGraph;
  scope: FederationScope;
  onAddress: SetAddress;
}

export function Parties({ graph, scope, onAddress }: Props) {
  const connections = useConnections();
  const [carded, setCarded] = useState<string>();
  const card = graph.nodes.find(({ id }) => id === carded);
  const rows = graph.nodes.map((node) => {
    const { reference } = node;
    const connection = connections.find(({ id }) => id === reference?.connection);
    const title = nodeTitle(node);
    return [
      reference ? (
        <ObjectLink link={reference} connection={reference.connection}>
          {title}
        </ObjectLink>
      ) : (
        title
      ),
      connection ? <ConnectionBadge connection={connection} /> : (foreignNote(node) ?? node.name),
      node.address && <code>{node.address}</code>,
      node.modules ? <CellValue cell={node.modules} /> : <span className="muted">Not seen</span>,
      reference && (
        <Row gap={1} className={styles.rowActions}>
          <IconButton
            small
            icon={Pencil}
            label={`Edit ${title}`}
            onClick={() => attempt(() => openEditor({ type: "edit", reference }))}
          />
          {node.role === "party" && (
            <IconButton small icon={IdCard} label={`Peering card of ${title}`} onClick={() => setCarded(node.id)} />
          )}
          <AtSite party={reference}>{(site) => <PartyServices site={site} />}</AtSite>
        </Row>
      ),
    ];
  });
  return (
    <Panel title="Parties" className={styles.parties}>
      <SimpleTable label="Parties" columns={["Party", "Kept in", "Address", "Modules", "Actions"]} rows={rows} />
      {card?.reference && (
        <CardDialog node={card} party={card.reference} {...{ scope, onAddress }} onClose={() => setCarded(undefined)} />
      )}
    </Panel>
  );
}

interface CardProps extends Omit<Props, "graph"> {
  node: PartyNode;
  party: Reference;
  onClose: () => void;
}

function CardDialog({ node, party, scope, onAddress, onClose }: CardProps) {
  const { value: card, failure } = useQuery(commands.peeringCard, [scope, party]);
  const save = () => attempt(async () => (await commands.savePeeringCard(scope, party)) && toast("The card is saved"));
  const footer = card && (
    <>
      <Button icon={Copy} onClick={() => copyText(card)}>
        Copy
      </Button>
      <Button icon={Download} variant="primary" onClick={save}>
        Save as file…
      </Button>
    </>
  );
  return (
    <Dialog title={`Peering card of ${nodeTitle(node)}`} {...{ footer, onClose }}>
      <Stack>
        <p>
          Send this to the other organisation, and add its card under Add parties. It holds no password. Your firewall
          must let its ports through.
        </p>
        <FailureNotice failure={failure} />
        {node.address === null && node.partyId !== null && <AddressForm party={node.partyId} onAddress={onAddress} />}
        {card && <pre className={styles.text}>{card}</pre>}
      </Stack>
    </Dialog>
  );
}
