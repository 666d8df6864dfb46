import { Tabs as RadixTabs, ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";
import styles from "./controls.module.css";

interface ChoiceProps<T extends string, Extra = unknown> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  options: readonly ({ value: T; label: ReactNode } & Extra)[];
}

export function Segmented<T extends string>({ label, value, onChange, options }: ChoiceProps<T>) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      className={styles.segmented}
      value={value}
      onValueChange={(next) => next && onChange(next as T)}
    >
      {options.map((option) => (
        <ToggleGroup.Item key={option.value} value={option.value}>
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

export function Tabs<T extends string>({ label, value, onChange, options }: ChoiceProps<T, { content: ReactNode }>) {
  return (
    <RadixTabs.Root className={styles.tabs} value={value} onValueChange={(next) => onChange(next as T)}>
      <RadixTabs.List aria-label={label} className={styles.tabList}>
        {options.map((option) => (
          <RadixTabs.Trigger key={option.value} value={option.value}>
            {option.label}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      {options.map((option) => (
        <RadixTabs.Content key={option.value} value={option.value} className={styles.tabPanel}>
          {option.content}
        </RadixTabs.Content>
      ))}
    </RadixTabs.Root>
  );
}
