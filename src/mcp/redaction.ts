import { Recording } from "../recording";
import { Redactor, variablesOf } from "../recording/redaction";

const source = new Recording();
source.environment.push(...variablesOf(process.env));
const redactor = new Redactor(source);

/** For what is no recording: messages and fixes quote source code, which may have a key written into it. */
export function redactText(text: string): string {
  return redactor.text(text);
}
