import { useState } from "react";

const drafts = new Map<string, string>();

/** Typed text. With a `key`, it is kept while its box is out of view, until it is forgotten. */
export function useDraft(
  key: string | undefined,
  initial: string,
): [text: string, set: (text: string) => void, forget: () => void] {
  const [text, setText] = useState((key === undefined ? undefined : drafts.get(key)) ?? initial);
  function set(typed: string) {
    if (key !== undefined) drafts.set(key, typed);
    setText(typed);
  }
  function forget() {
    if (key !== undefined) drafts.delete(key);
    setText(initial);
  }
  return [text, set, forget];
}
