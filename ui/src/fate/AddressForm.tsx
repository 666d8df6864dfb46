import { useState } from "react";
import { Button, Form, Input } from "../shared";
import styles from "./fate.module.css";

export type SetAddress = (party: number, address: string) => void;

/** Asks for what a cluster.yaml does not say: where others reach its party. */
export function AddressForm({ party, onAddress }: { party: number; onAddress: SetAddress }) {
  const [address, setAddress] = useState("");
  const label = `Address of party ${party}`;
  return (
    <Form
      className={styles.inline}
      onSubmit={(event) => {
        event.preventDefault();
        onAddress(party, address);
      }}
    >
      <Input
        aria-label={label}
        placeholder={label}
        value={address}
        onChange={({ target }) => setAddress(target.value)}
      />
      <Button type="submit">Use address</Button>
    </Form>
  );
}
