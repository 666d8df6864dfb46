import { ChevronDown } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, useId, useState } from "react";
import type { Choice } from "../bindings";
import { Input, useGrowingList } from "../shared";
import styles from "./controls.module.css";

interface Props extends Omit<ComponentProps<"input">, "onChange"> {
  value: string;
  options: Choice[];
  onChange: (text: string) => void;
  onPick?: (text: string) => void;
}

const bringIntoSight = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });

/** Free text with suggestions: all of them on a click or arrow key, those that match while typing. */
export function Combobox({ value, options, onChange, onPick = onChange, onBlur, onKeyDown, ...input }: Props) {
  const list = useId();
  const [mode, setMode] = useState<"closed" | "all" | "matching">("closed");
  const [active, setActive] = useState(-1);
  const matches = (option: Choice) =>
    option.value !== value && option.value.toLowerCase().includes(value.toLowerCase());
  const shown = mode === "matching" ? options.filter(matches) : mode === "all" ? options : [];
  const { length, onScroll } = useGrowingList(`${mode} ${value}`);
  const turn = (next: typeof mode) => {
    setMode(next);
    setActive(-1);
  };
  const pick = (option: Choice) => {
    turn("closed");
    onPick(option.value);
  };
  const navigate = (event: KeyboardEvent<HTMLInputElement>) => {
    const option = shown[active];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && shown.length === 0) setMode("all");
    if (step) setActive(shown.length === 0 ? 0 : (Math.max(active, -step) + step + shown.length) % shown.length);
    else if (event.key === "Enter" && option) pick(option);
    else if (event.key === "Escape" && shown.length > 0) turn("closed");
    else return onKeyDown?.(event);
    event.preventDefault();
    event.stopPropagation();
  };
  const offers = options.length > 0 && !input.readOnly;
  const combobox = {
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-expanded": shown.length > 0,
    "aria-controls": shown.length > 0 ? list : undefined,
    "aria-activedescendant": shown[active] && `${list}-${active}`,
  } as const;
  return (
    <div className={styles.combobox}>
      <Input
        {...input}
        {...(offers && combobox)}
        value={value}
        onClick={() => offers && turn(mode === "all" ? "closed" : "all")}
        onKeyDown={offers ? navigate : onKeyDown}
        onChange={(event) => {
          turn("matching");
          onChange(event.target.value);
        }}
        onBlur={(event) => {
          turn("closed");
          onBlur?.(event);
        }}
      />
      {offers && <ChevronDown />}
      {shown.length > 0 && (
        <div
          id={list}
          role="listbox"
          aria-label="Suggestions"
          tabIndex={-1}
          onScroll={onScroll}
          onMouseDown={(event) => event.preventDefault()}
        >
          {shown.slice(0, Math.max(length, active + 1)).map((option, index) => (
            <div
              key={option.value}
              id={`${list}-${index}`}
              role="option"
              aria-posinset={index + 1}
              aria-setsize={shown.length}
              tabIndex={-1}
              aria-selected={index === active}
              ref={index === active ? bringIntoSight : undefined}
              onMouseDown={() => pick(option)}
            >
              <span className="truncate">{option.label}</span>
              <small>{option.detail}</small>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
