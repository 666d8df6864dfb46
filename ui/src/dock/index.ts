export { openForwards, openTerminal } from "./tabs";
