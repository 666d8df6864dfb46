import { Copy, Eye, EyeOff } from "lucide-react";
import { memo, useState } from "react";
import { type CellView, commands, type DetailSection, type HiddenValue, type Reference } from "../bindings";
import {
  attempt,
  CellValue,
  Chip,
  CodeBlock,
  clipped,
  copyText,
  Facts,
  FirstItems,
  IconButton,
  Notice,
  numbered,
  Row,
  Section,
  SimpleTable,
} from "../shared";
import styles from "./detail.module.css";

interface SectionProps {
  section: DetailSection;
  reference: Reference;
}

export const SectionView = memo(function SectionView(props: SectionProps) {
  return (
    <Section title={props.section.title}>
      <BlockView {...props} />
    </Section>
  );
});

const cells = (row: CellView[]) => numbered(row).map(([key, cell]) => <CellValue key={key} cell={cell} />);

function BlockView({ section: { title, block }, reference }: SectionProps) {
  switch (block.type) {
    case "notice":
      return <Notice health={block.health}>{block.text}</Notice>;
    case "facts":
      return <FirstItems of={block.facts}>{(facts) => <Facts facts={facts} />}</FirstItems>;
    case "ranges":
      return numbered(block.ranges).map(([key, { label, caption, low, high }]) => (
        <div key={key} className={styles.range}>
          <span className="truncate">{label}</span>
          <span className="muted">{caption}</span>
          <div aria-hidden>
            <span style={{ width: `${high}%` }} />
            <span style={{ width: `${low}%` }} />
          </div>
        </div>
      ));
    case "code":
      return <CodeBlock label={title} text={block.text} />;
    case "hidden":
      return (
        <FirstItems of={block.values}>
          {(values) => values.map((value) => <Hidden key={value.path} value={value} reference={reference} />)}
        </FirstItems>
      );
    case "table":
      return (
        <FirstItems of={block.rows}>
          {(rows) => <SimpleTable label={title} columns={block.columns} rows={rows.map(cells)} />}
        </FirstItems>
      );
    case "chips":
      return (
        <FirstItems of={block.chips}>
          {(chips) => (
            <Row gap={1}>
              {numbered(chips).map(([key, chip]) => (
                <Chip key={key}>{clipped(chip)}</Chip>
              ))}
            </Row>
          )}
        </FirstItems>
      );
    case "cards":
      return numbered(block.cards).map(([key, card]) => (
        <div key={key} className={styles.card}>
          <div className={styles.cardHeading}>
            <strong className="truncate">{card.title}</strong>
            <CellValue cell={card.status} />
          </div>
          {card.facts.length > 0 && <Facts facts={card.facts} />}
        </div>
      ));
  }
}

function Hidden({ value: { label, path }, reference }: { value: HiddenValue; reference: Reference }) {
  const [text, setText] = useState<string>();
  const reveal = (use: (text: string) => unknown) => attempt(() => commands.reveal(reference, path).then(use));
  return (
    <div className={styles.card}>
      <div className={styles.cardHeading}>
        <code className="truncate">{label}</code>
        {text === undefined ? (
          <IconButton small icon={Eye} label={`Show ${label}`} onClick={() => reveal(setText)} />
        ) : (
          <IconButton small icon={EyeOff} label={`Hide ${label}`} onClick={() => setText(undefined)} />
        )}
        <IconButton small icon={Copy} label={`Copy ${label}`} onClick={() => reveal(copyText)} />
      </div>
      {text !== undefined && <CodeBlock label={label} text={text} />}
    </div>
  );
}
