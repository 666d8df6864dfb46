export { openForwards } from "./tabs";
