// Places in the source, and the names that are written there.

/** UTF-16 offsets into the text that the host gave for `file`, an absolute path with `/`. */
export interface Span {
  file: string;
  start: number;
  end: number;
}

/** A node name, key or label, with the place where its use is written. */
export interface Name {
  text: string;
  span: Span;
  /** Whether a node's name is written as an enum member or a string, in graphs where LangGraph tells the two apart. */
  form?: "enum" | "string";
  /** Where the name's text is written, if that is elsewhere, as in a constant. */
  literal?: Span;
}
