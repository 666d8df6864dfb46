import { useState } from "react";
import type { DesignField, DesignPreview, PartySettings, PartySize, PartyStorage } from "../bindings";
import { Panel, Select } from "../shared";
import { Field } from "./DesignField";
import styles from "./fate.module.css";

interface Props {
  settings: PartySettings;
  preview: DesignPreview | undefined;
  /** A field's value, with its problem once that is due. */
  at: (field: DesignField, value: string) => { value: string; problem: string | undefined };
  onChange: (settings: PartySettings) => void;
}

const SIZES: [PartySize, string][] = [
  ["small", "Small: to try FATE"],
  ["medium", "Medium"],
  ["large", "Large"],
  ["chartDefault", "As the chart has it"],
];

// No class can be named like these.
const [NONE, DEFAULT, OTHER] = [":none", ":default", ":other"];

export function DesignSettings({ settings, preview, at, onChange }: Props) {
  const set = (change: Partial<PartySettings>) => onChange({ ...settings, ...change });
  const { storage, ingressClass } = settings;
  const storageOf = (choice: string): PartyStorage =>
    choice === NONE
      ? { type: "none" }
      : choice === DEFAULT
        ? { type: "defaultClass" }
        : { type: "class", name: choice };
  return (
    <Panel title="On their clusters">
      <div className={styles.settings}>
        <Field
          label="Size"
          value={settings.size}
          onChange={(chosen) => set({ size: SIZES.find(([size]) => size === chosen)?.[0] ?? settings.size })}
        >
          {(control) => (
            <Select {...control}>
              {SIZES.map(([size, label]) => (
                <option key={size} value={size}>
                  {label}
                </option>
              ))}
            </Select>
          )}
        </Field>
        <ClassField
          label="Storage"
          typedLabel="Storage class"
          {...at(
            { type: "storage" },
            storage.type === "class" ? storage.name : storage.type === "none" ? NONE : DEFAULT,
          )}
          standard={{ [NONE]: "None: data is lost with the pods", [DEFAULT]: "The cluster's default class" }}
          classes={preview?.storageClasses ?? []}
          onChange={(choice) => set({ storage: storageOf(choice) })}
        />
        <ClassField
          label="Ingress class"
          typedLabel="Name of the Ingress class"
          {...at({ type: "ingressClass" }, ingressClass || DEFAULT)}
          standard={{ [DEFAULT]: "As the chart has it" }}
          classes={preview?.ingressClasses ?? []}
          onChange={(choice) => set({ ingressClass: choice === DEFAULT ? "" : choice })}
        />
        <Field
          label="Registry"
          {...at({ type: "registry" }, settings.registry)}
          placeholder="Optional: registry.example.com/fate"
          onChange={(registry) => set({ registry })}
        />
        <Field
          label="Pull secrets"
          {...at({ type: "pullSecrets" }, settings.pullSecrets)}
          placeholder="Optional: names of Secrets"
          onChange={(pullSecrets) => set({ pullSecrets })}
        />
      </div>
      <div role="status" aria-label="Totals" className="muted">
        {preview?.totals.map((text) => (
          <p key={text}>{text}</p>
        ))}
      </div>
    </Panel>
  );
}

interface ClassProps {
  label: string;
  typedLabel: string;
  value: string;
  problem: string | undefined;
  /** The labels of the choices that name no class. */
  standard: Record<string, string>;
  classes: string[];
  onChange: (choice: string) => void;
}

/** Offers the classes that the clusters have, and takes any other by name. */
function ClassField({ label, typedLabel, value, problem, standard, classes, onChange }: ClassProps) {
  const [wantsOther, setWantsOther] = useState(false);
  const isStandard = Object.hasOwn(standard, value);
  const isTyped = wantsOther || !(isStandard || classes.includes(value));
  const choose = (choice: string) => {
    setWantsOther(choice === OTHER);
    onChange(choice === OTHER ? "" : choice);
  };
  const options = [...Object.entries(standard), ...classes.map((name) => [name, name]), [OTHER, "Another class…"]];
  return (
    <>
      <Field label={label} value={isTyped ? OTHER : value} problem={isTyped ? undefined : problem} onChange={choose}>
        {(control) => (
          <Select {...control}>
            {options.map(([choice, text]) => (
              <option key={choice} value={choice}>
                {text}
              </option>
            ))}
          </Select>
        )}
      </Field>
      {isTyped && <Field label={typedLabel} value={isStandard ? "" : value} {...{ problem, onChange }} />}
    </>
  );
}
