import clsx from "clsx";
import { type ComponentProps, type ComponentType, type ReactNode, useEffect, useId } from "react";
import { focusPage, isFocusLost } from "../focus";
import styles from "./layout.module.css";
import { Contained } from "./States";

interface PageProps {
  title: string;
  /** Muted, after the title. */
  note?: ReactNode;
  actions?: ReactNode;
  /** The children fill the page and scroll by themselves, instead of standing as cards on a scrolling ground. */
  bare?: boolean;
  children: ReactNode;
}

export function Page({ title, note, actions, bare, children }: PageProps) {
  // After a link, the keyboard goes on in the new page and not from the top of the window.
  useEffect(() => {
    if (isFocusLost() || document.activeElement?.closest("nav")) focusPage();
  }, []);
  return (
    <div className={styles.page} data-part>
      <header className={styles.header}>
        <div className={styles.title}>
          <h1 className="truncate" tabIndex={-1}>
            {title}
          </h1>
          {note && <span className="muted truncate">{note}</span>}
        </div>
        {actions}
      </header>
      {bare ? children : <div className={styles.content}>{children}</div>}
    </div>
  );
}

interface SectionProps {
  title?: string;
  actions?: ReactNode;
  className?: string | undefined;
  children: ReactNode;
}

export function Section({ title, actions, className, children }: SectionProps) {
  const id = useId();
  return (
    <section className={clsx(styles.section, className)} aria-labelledby={title ? id : undefined}>
      {title && (
        <div className={styles.heading}>
          <h2 id={id}>{title}</h2>
          {actions}
        </div>
      )}
      {children}
    </section>
  );
}

export function Panel({ className, ...section }: SectionProps) {
  return <Section className={clsx(styles.card, className)} {...section} />;
}

type Spaced = ComponentProps<"div"> & { gap?: 1 | 2 | 3 | 4 | 5 };

export function Stack({ gap = 3, className, ...rest }: Spaced) {
  return <div className={clsx(styles.stack, className)} style={{ gap: `var(--space-${gap})` }} {...rest} />;
}

export function Row({ gap = 2, className, style, ...rest }: Spaced) {
  return <div className={clsx(styles.row, className)} style={{ gap: `var(--space-${gap})`, ...style }} {...rest} />;
}

/** Draws what features put in a slot. One that fails takes only itself down. */
export function Slot<P extends object>({ of, props }: { of: ComponentType<P>[]; props: P }) {
  return of.map((Component, position) => (
    <Contained key={position} quiet>
      <Component {...props} />
    </Contained>
  ));
}
