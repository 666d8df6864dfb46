import { commands } from "../bindings";
import { Notice, useQuery } from "../shared";

/** Says what is not kept where there is no keychain. The answer can be slow, so put it below anything to click. */
export function KeychainNotice() {
  const { value } = useQuery(commands.keychainNotice, []);
  return value && <Notice health="warning">{value}</Notice>;
}
