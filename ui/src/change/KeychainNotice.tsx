import { commands } from "../bindings";
import { Notice, useQuery } from "../shared";

/** Says what is not kept where there is no keychain. */
export function KeychainNotice() {
  const { value } = useQuery(commands.keychainNotice, []);
  return value && <Notice health="warning">{value}</Notice>;
}
