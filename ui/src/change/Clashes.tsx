import type { FieldClash } from "../bindings";
import { Notice, plural, Radio } from "../shared";
import styles from "./change.module.css";
import type { Answer } from "./Notes";

const SIDES = [
  ["mine", "Keep mine"],
  ["theirs", "Keep theirs"],
] as const;

const Side = ({ text }: { text: string | null }) =>
  text === null ? <em className="muted">Not set</em> : <pre>{text}</pre>;

export function Clashes({ clashes, onAnswer }: { clashes: FieldClash[]; onAnswer: Answer }) {
  if (clashes.length === 0) return null;
  return (
    <>
      <Notice health="warning">
        Someone else changed this object meanwhile, and {plural(clashes.length, "field clashes", "fields clash")} with
        your change. The rest is merged.
      </Notice>
      {clashes.map((clash) => (
        <fieldset key={clash.question} className={styles.clash}>
          <legend>
            <code>{clash.path}</code>
          </legend>
          <div>
            <span className="muted">It was</span>
            <Side text={clash.base} />
          </div>
          {SIDES.map(([side, label]) => (
            <label key={side}>
              <span>
                <Radio
                  name={clash.question}
                  checked={clash.choice === side}
                  onChange={() => onAnswer(clash.question, side)}
                />
                {label}
              </span>
              <Side text={clash[side]} />
            </label>
          ))}
        </fieldset>
      ))}
    </>
  );
}
