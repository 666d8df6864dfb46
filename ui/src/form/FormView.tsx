import { memo, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { FieldView, Finding } from "../bindings";
import { Button } from "../shared";
import { FieldNotes } from "./FieldNotes";
import { Field, Fields } from "./Fields";
import { focusWithin } from "./focus";
import styles from "./form.module.css";
import { type FormHost, findingsIn, HostContext, healthOf, SoughtContext } from "./host";

/** How far below the top a section's heading may be and still count as the one being read. */
const READING_LINE = 96;

interface Props {
  sections: FieldView[];
  host: FormHost;
  disabled: boolean;
  /** The id of a field to take the user to. */
  sought?: string | undefined;
  onFound?: () => void;
}

/** Draws any form that Rust describes, with a list of its sections. */
export function FormView({ sections, host, disabled, sought, onFound }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [current, setCurrent] = useState(0);
  const jumped = useRef<number>(undefined);
  const elements = () => [...(scroller.current?.querySelectorAll(`.${styles.section}`) ?? [])];
  useEffect(() => {
    const first = scroller.current?.querySelector("input");
    const unnamed = first?.value === "" && first.ariaRequired === "true";
    if (unnamed && !document.activeElement?.closest("[contenteditable], select")) first.focus();
  }, []);
  // Before the next key can arrive, which is meant for that field.
  useLayoutEffect(() => {
    if (sought === undefined) return;
    focusWithin(scroller.current, sought).field?.scrollIntoView({ block: "center" });
    onFound?.();
  }, [sought, onFound]);
  const follow = () => {
    if (!scroller.current || scroller.current.scrollTop === jumped.current) return;
    const line = scroller.current.getBoundingClientRect().top + READING_LINE;
    setCurrent(
      Math.max(
        0,
        elements().findLastIndex((section) => section.getBoundingClientRect().top < line),
      ),
    );
  };
  const jump = (index: number) => {
    const section = elements()[index];
    section?.scrollIntoView();
    section?.querySelector("h2")?.focus();
    jumped.current = scroller.current?.scrollTop;
    setCurrent(index);
  };
  return (
    <HostContext value={host}>
      <div className={styles.form}>
        <div className={styles.layout}>
          <nav className={styles.sections} aria-label="Sections">
            {sections.map((section, index) => {
              const findings = findingsIn(section);
              return (
                <button key={section.id} type="button" aria-current={index === current} onClick={() => jump(index)}>
                  <span className="truncate">{section.label}</span>
                  {findings.length > 0 && <small data-health={healthOf(findings)}>{findings.length}</small>}
                </button>
              );
            })}
          </nav>
          <div ref={scroller} className={styles.scroller} onScroll={follow}>
            <fieldset disabled={disabled} aria-label="Form">
              <SoughtContext value={sought}>
                {sections.map((section) => (
                  <FormSection key={section.id} section={section} />
                ))}
              </SoughtContext>
            </fieldset>
          </div>
        </div>
      </div>
    </HostContext>
  );
}

const FormSection = memo(function FormSection({ section }: { section: FieldView }) {
  const [open, setOpen] = useState(!section.rare);
  if (!open && (section.stated || findingsIn(section).length > 0)) setOpen(true);
  const plain = section.widget === "group";
  return (
    <section className={styles.section} aria-label={section.label} data-field={plain ? section.id : undefined}>
      <div className={styles.heading}>
        <div>
          <h2 tabIndex={-1}>{section.label}</h2>
          {plain && <FieldNotes findings={section.findings} note={section.note} help={section.help} />}
        </div>
        {!open && (
          <Button small aria-label={`Show ${section.label}`} onClick={() => setOpen(true)}>
            Show
          </Button>
        )}
      </div>
      {open && (plain ? <Fields of={section} /> : <Field field={section} name={section.label} />)}
    </section>
  );
});

/** The field that shows a finding, if any does. */
export function holderOf(fields: FieldView[], finding: Finding): FieldView | undefined {
  const same = ({ document, path, rule }: Finding) =>
    document === finding.document && path === finding.path && rule === finding.rule;
  return fields.map((field) => (field.findings.some(same) ? field : holderOf(field.children, finding))).find(Boolean);
}
