import { yaml } from "@codemirror/lang-yaml";
import { Compartment, EditorState, type Extension } from "@codemirror/state";

/** The parser reads a whole value again at each key, which for one of this many letters takes a frame. */
const MOST_PARSED = 250_000;

const [parsed, plain] = [yaml(), []];
const slot = new Compartment();
const languageFor = (length: number) => (length > MOST_PARSED ? plain : parsed);

/** YAML's colours, folds and indentation, for as long as the text is not too long for them. */
export function yamlLanguage(firstLength: number): Extension {
  const followsLength = EditorState.transactionExtender.of(({ startState, newDoc }) => {
    const wanted = languageFor(newDoc.length);
    return slot.get(startState) === wanted ? null : { effects: slot.reconfigure(wanted) };
  });
  return [slot.of(languageFor(firstLength)), followsLength];
}
