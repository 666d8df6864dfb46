import clsx from "clsx";
import { Check, type LucideIcon, X } from "lucide-react";
import {
  ContextMenu,
  DropdownMenu,
  Dialog as RadixDialog,
  Popover as RadixPopover,
  Tooltip as RadixTooltip,
} from "radix-ui";
import { type ComponentProps, type ReactElement, type ReactNode, useState } from "react";
import type { ConnectionView } from "../../bindings";
import { ConnectionBadge } from "../display/Connection";
import { focusPage, isFocusLost } from "../focus";
import styles from "./overlays.module.css";

/** Other props go to the child, so that a tooltip can sit inside a menu's or a popover's trigger. */
export function Tooltip({ text, side, ...trigger }: { text: ReactNode; side?: "right"; children: ReactElement }) {
  return (
    <RadixTooltip.Root>
      <RadixTooltip.Trigger asChild {...trigger} />
      <RadixTooltip.Portal>
        <RadixTooltip.Content className={styles.tooltip} side={side} sideOffset={6} collisionPadding={8}>
          {text}
        </RadixTooltip.Content>
      </RadixTooltip.Portal>
    </RadixTooltip.Root>
  );
}

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  danger?: boolean;
  /** Disables the item, and says why under it. */
  unavailable?: string | undefined;
  /** Makes it a tick box, which leaves the menu open. */
  checked?: boolean;
  run: () => unknown;
}

function items(menu: typeof DropdownMenu | typeof ContextMenu, list: MenuItem[]) {
  return list.map(({ label, icon: Icon, danger, unavailable, checked, run }) =>
    checked === undefined ? (
      <menu.Item
        key={label}
        className={styles.item}
        data-danger={danger || undefined}
        disabled={!!unavailable}
        onSelect={run}
      >
        {Icon && <Icon />}
        <span>
          {label}
          {unavailable && <small>{unavailable}</small>}
        </span>
      </menu.Item>
    ) : (
      <menu.CheckboxItem
        key={label}
        className={styles.item}
        checked={checked}
        onCheckedChange={run}
        onSelect={(event) => event.preventDefault()}
      >
        <Check />
        {label}
      </menu.CheckboxItem>
    ),
  );
}

/** Its child is the button that opens it. */
export function Menu({
  items: list,
  align = "end",
  children,
}: {
  items: MenuItem[];
  align?: "start" | "end";
  children: ReactElement;
}) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className={styles.floating} align={align} sideOffset={4} collisionPadding={8}>
          {items(DropdownMenu, list)}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function RightClickMenu({ items: list, children }: { items: MenuItem[]; children: ReactElement }) {
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild>{children}</ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content className={styles.floating}>{items(ContextMenu, list)}</ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}

interface PopoverProps extends Pick<ComponentProps<typeof RadixPopover.Root>, "open" | "onOpenChange" | "children"> {
  label: string;
  trigger: ReactElement;
  className?: string | undefined;
}

export function Popover({ label, trigger, className, children, ...state }: PopoverProps) {
  return (
    <RadixPopover.Root {...state}>
      <RadixPopover.Trigger asChild>{trigger}</RadixPopover.Trigger>
      <RadixPopover.Portal>
        <RadixPopover.Content
          aria-label={label}
          className={clsx(styles.floating, className)}
          align="start"
          sideOffset={4}
          collisionPadding={8}
        >
          {children}
        </RadixPopover.Content>
      </RadixPopover.Portal>
    </RadixPopover.Root>
  );
}

interface ModalProps {
  size?: "medium" | "large";
  onClose: () => void;
  children: ReactNode;
}

/** The bare frame of a dialog. It is open while it is mounted. */
export function Modal({ size, onClose, children, label }: ModalProps & { label?: string }) {
  const [opener] = useState(() => document.activeElement);
  const focusFirstField = (event: Event) => {
    const dialog = event.currentTarget as HTMLElement;
    event.preventDefault();
    (dialog.querySelector<HTMLElement>("input, textarea, select") ?? dialog).focus();
  };
  const returnFocus = () => {
    if (isFocusLost() && opener instanceof HTMLElement) opener.focus();
    if (isFocusLost()) focusPage();
  };
  return (
    <RadixDialog.Root open onOpenChange={onClose}>
      <RadixDialog.Portal>
        <RadixDialog.Overlay className={styles.backdrop}>
          <RadixDialog.Content
            className={styles.dialog}
            data-size={size}
            aria-describedby={undefined}
            onOpenAutoFocus={focusFirstField}
            onCloseAutoFocus={returnFocus}
          >
            {label && <RadixDialog.Title className="visually-hidden">{label}</RadixDialog.Title>}
            {children}
          </RadixDialog.Content>
        </RadixDialog.Overlay>
      </RadixDialog.Portal>
    </RadixDialog.Root>
  );
}

interface DialogProps extends ModalProps {
  title: string;
  /** Named in the heading. Give it whenever the dialog confirms something. */
  connection?: ConnectionView | undefined;
  footer?: ReactNode;
}

export function Dialog({ title, connection, footer, children, ...frame }: DialogProps) {
  return (
    <Modal {...frame}>
      <div className={styles.heading}>
        <RadixDialog.Title>{title}</RadixDialog.Title>
        {connection && <ConnectionBadge connection={connection} />}
        <RadixDialog.Close className={styles.close} aria-label="Close dialog">
          <X />
        </RadixDialog.Close>
      </div>
      <div className={styles.body}>{children}</div>
      {footer && <div className={styles.footer}>{footer}</div>}
    </Modal>
  );
}
