import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Spinner } from "../display/States";
import { href, type Place } from "../place";
import styles from "./controls.module.css";
import { Tooltip } from "./Overlays";

interface Look {
  variant?: "primary" | "danger" | "ghost";
  small?: boolean;
  icon?: LucideIcon;
}

export interface ButtonProps extends Look, ComponentProps<"button"> {
  busy?: boolean;
  /** Disables the button, and says why on hover and focus. */
  unavailable?: string | undefined;
}

const look = ({ variant, small }: Look, className?: string) =>
  clsx(styles.button, variant && styles[variant], small && styles.small, className);

export function Button({ variant, small, icon: Icon, busy, unavailable, className, children, ...rest }: ButtonProps) {
  // It stays focusable, so that the reason can be read and a wait does not lose the keyboard's place.
  const off = (unavailable || busy) && {
    "aria-disabled": true,
    "aria-busy": busy,
    type: "button" as const,
    onClick: undefined,
    onPointerDown: undefined,
  };
  const button = (
    <button type="button" className={look({ variant, small }, className)} {...rest} {...off}>
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
  return unavailable ? <Tooltip text={unavailable}>{button}</Tooltip> : button;
}

export function IconButton({ label, className, ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  const button = <Button variant="ghost" aria-label={label} className={clsx(styles.square, className)} {...rest} />;
  return rest.unavailable ? button : <Tooltip text={label}>{button}</Tooltip>;
}

export function LinkButton({
  to,
  variant,
  small,
  icon: Icon,
  className,
  children,
  ...rest
}: Look & ComponentProps<"a"> & { to: Place }) {
  return (
    <a href={href(to)} className={look({ variant, small }, className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </a>
  );
}
