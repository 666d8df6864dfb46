import { FileUp, IdCard, Plus, Trash2 } from "lucide-react";
import { useRef } from "react";
import type {
  DesignChoices,
  DesignField,
  DesignPreview,
  DesignProblem,
  FederationDesign,
  FederationGraph,
  NewParty,
} from "../bindings";
import { attempt, Button, IconButton, Notice, numbered, Panel, Row, Segmented, Select, TextArea } from "../shared";
import { ConnectionSelect, Field } from "./DesignField";
import { DesignSettings } from "./DesignSettings";
import styles from "./fate.module.css";

interface Props {
  design: FederationDesign;
  choices: DesignChoices;
  existing: FederationGraph;
  preview: DesignPreview | undefined;
  /** Until the user asks for a review, an empty field is not yet a mistake. */
  insisted: boolean;
  onChange: (design: FederationDesign) => void;
}

const TOPOLOGIES = [
  { value: "direct", label: "Directly" },
  { value: "exchange", label: "Through an exchange" },
] as const;

export function DesignForm({ design, choices, existing, preview, insisted, onChange }: Props) {
  const problems = preview?.problems ?? [];
  const file = useRef<HTMLInputElement>(null);
  const set = (change: Partial<FederationDesign>) => onChange({ ...design, ...change });
  const problemOf = (field: DesignField) =>
    problems.find((it) => JSON.stringify(it.field) === JSON.stringify(field))?.message;
  const at = (field: DesignField, value: string) => ({
    value,
    problem: value || insisted ? problemOf(field) : undefined,
  });
  const stacks = choices.versions.find(({ version }) => version === design.version)?.stacks ?? [];
  const exchange = design.exchange ?? { address: "", connection: "" };
  const needsExchange = design.throughExchange && !existing.nodes.some(({ role }) => role === "exchange");
  const addParty = () => {
    const like = design.parties.at(-1) ?? {
      stack: existing.nodes[0]?.stack ?? "eggroll",
      connection: exchange.connection,
    };
    set({ parties: [...design.parties, { ...like, id: "", address: "" }] });
  };
  // A row that was never filled in gives way to the card.
  const addCard = (text: string) =>
    set({ cards: [...design.cards, text], parties: design.parties.filter(({ id, address }) => id || address) });

  const partyRow = (party: NewParty, of: number) => {
    const change = (part: Partial<NewParty>) => set({ parties: design.parties.with(of, { ...party, ...part }) });
    const name = (label: string) => ({ label, name: `${label} of new party ${of + 1}` });
    return (
      <>
        <Field
          {...name("Id")}
          {...at({ type: "id", of }, party.id)}
          placeholder="9999"
          onChange={(id) => change({ id })}
        />
        <Field
          {...name("Address")}
          {...at({ type: "address", of }, party.address)}
          placeholder="Where others reach its nodes"
          onChange={(address) => change({ address })}
        />
        <Field
          {...name("Engine")}
          {...at({ type: "engine", of }, party.stack)}
          onChange={(chosen) => change({ stack: stacks.find(({ stack }) => stack === chosen)?.stack ?? party.stack })}
        >
          {(control) => (
            <Select {...control}>
              {!stacks.some(({ stack }) => stack === party.stack) && <option value={party.stack}>Choose one</option>}
              {stacks.map(({ stack, label }) => (
                <option key={stack} value={stack}>
                  {label}
                </option>
              ))}
            </Select>
          )}
        </Field>
        <Field
          {...name("Connection")}
          {...at({ type: "connection", of }, party.connection)}
          onChange={(connection) => change({ connection })}
        >
          {(control) => <ConnectionSelect {...control} />}
        </Field>
        <IconButton
          icon={Trash2}
          label={`Remove new party ${of + 1}`}
          onClick={() => set({ parties: design.parties.toSpliced(of, 1) })}
        />
      </>
    );
  };

  const topologyProblem = problemOf({ type: "topology" });
  return (
    <>
      <Panel title="New parties">
        {numbered(design.parties).map(([key, party]) => (
          <div key={key} className={styles.partyRow}>
            {partyRow(party, Number(key))}
          </div>
        ))}
        {numbered(design.cards).map(([key, card]) => {
          const of = Number(key);
          return (
            <div key={key} className={styles.cardRow}>
              <Field
                label="Another organisation's peering card"
                name={`Peering card ${of + 1}`}
                {...at({ type: "card", of }, card)}
                onChange={(text) => set({ cards: design.cards.with(of, text) })}
              >
                {(control) => <TextArea rows={7} placeholder="fatePeeringCard:" {...control} />}
              </Field>
              <IconButton
                icon={Trash2}
                label={`Remove peering card ${of + 1}`}
                onClick={() => set({ cards: design.cards.toSpliced(of, 1) })}
              />
            </div>
          );
        })}
        <Row>
          <Button icon={Plus} onClick={addParty}>
            Add party
          </Button>
          <Button icon={IdCard} variant="ghost" onClick={() => addCard("")}>
            Paste a peering card
          </Button>
          <Button icon={FileUp} variant="ghost" onClick={() => file.current?.click()}>
            Import a card…
          </Button>
          <input
            ref={file}
            type="file"
            hidden
            onChange={({ target }) => {
              const chosen = target.files?.[0];
              if (chosen) attempt(async () => addCard(await chosen.slice(0, 65_536).text()));
              target.value = "";
            }}
          />
        </Row>
      </Panel>
      <Panel title="For all of them">
        <div className={styles.settings}>
          <Field label="Version" {...at({ type: "version" }, design.version)} onChange={(version) => set({ version })}>
            {(control) => (
              <Select {...control}>
                {choices.versions.map(({ version }) => (
                  <option key={version}>{version}</option>
                ))}
              </Select>
            )}
          </Field>
          <Field
            label="Domain for FATEBoard and notebooks"
            {...at({ type: "domain" }, design.domain)}
            placeholder="Optional: fl.example.com"
            onChange={(domain) => set({ domain })}
          />
          <div className={styles.field}>
            <span aria-hidden>Parties connect</span>
            <Segmented
              label="Parties connect"
              options={TOPOLOGIES}
              value={design.throughExchange ? "exchange" : "direct"}
              onChange={(topology) => set({ throughExchange: topology === "exchange" })}
            />
          </div>
          {needsExchange && (
            <>
              <Field
                label="Address of the exchange"
                {...at({ type: "exchangeAddress" }, exchange.address)}
                onChange={(address) => set({ exchange: { ...exchange, address } })}
              />
              <Field
                label="Connection of the exchange"
                {...at({ type: "exchangeConnection" }, exchange.connection)}
                onChange={(connection) => set({ exchange: { ...exchange, connection } })}
              >
                {(control) => <ConnectionSelect {...control} />}
              </Field>
            </>
          )}
          {askedFor(problems, design).map((of) => (
            <Field
              key={of}
              label={`Address of party ${of}`}
              {...at({ type: "knownAddress", of }, design.addresses[of] ?? "")}
              placeholder="Not found in any spec"
              onChange={(address) => set({ addresses: { ...design.addresses, [of]: address } })}
            />
          ))}
        </div>
        {topologyProblem && <Notice health="failing">{topologyProblem}</Notice>}
      </Panel>
      <DesignSettings {...{ preview, at }} settings={design.settings} onChange={(settings) => set({ settings })} />
    </>
  );
}

/** The existing parties whose address the design needs, or has been given. */
function askedFor(problems: DesignProblem[], design: FederationDesign) {
  const needed = problems.flatMap(({ field }) => (field.type === "knownAddress" ? [field.of] : []));
  return [...new Set([...needed, ...Object.keys(design.addresses).map(Number)])].toSorted((a, b) => a - b);
}
