// The small parts that every view is made of.
import { type ReactNode, useState } from "react";
import { lineName } from "../../common/notebooks";
import type { Note, Page, SourcePosition } from "../view";
import { focusNoticed } from "./focus";
import { act, reportFailure } from "./host";

/** A codicon. With a label it carries meaning; without, it only decorates. */
export function Icon({ name, label }: { name: string; label?: string }): ReactNode {
  const meaning = label ? { role: "img", "aria-label": label, title: label } : { "aria-hidden": true };
  return <i className={`codicon codicon-${name}`} {...meaning} />;
}

export function IconButton(props: { icon: string; label: string; pressed?: boolean; onClick: () => void }): ReactNode {
  const { icon, label, pressed, onClick } = props;
  return (
    <button className="icon-button" title={label} aria-label={label} aria-pressed={pressed} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function Disclosure(props: {
  open: boolean;
  label?: string;
  onToggle: (open: boolean) => void;
  children?: ReactNode;
}): ReactNode {
  const { open, label, onToggle, children } = props;
  return (
    <button className="disclosure" aria-expanded={open} aria-label={label} onClick={() => onToggle(!open)}>
      <Icon name={open ? "chevron-down" : "chevron-right"} />
      {children}
    </button>
  );
}

export function SourceLink({ name, source }: { name: string; source?: SourcePosition }): ReactNode {
  if (!source) return <span className="name">{name}</span>;
  return (
    <button
      className="name link"
      aria-label={`Go to ${name}`}
      title={`Go to ${name} at ${placeName(source)}`}
      onClick={() => goToSource(source)}
    >
      {name}
    </button>
  );
}

export function PlaceLink({ source }: { source: SourcePosition }): ReactNode {
  return (
    <button className="link" onClick={() => goToSource(source)}>
      {placeName(source)}
    </button>
  );
}

function goToSource(source: SourcePosition): void {
  void focusNoticed().then(() => act("goToSource", source));
}

function placeName(source: SourcePosition): string {
  return lineName(source.file.split(/[\\/]/).pop()!, source);
}

export function Notes({ notes }: { notes: Note[] }): ReactNode {
  return notes.map(({ severity, text, source }, index) => (
    <div key={index} className={`note ${severity}`}>
      <Icon name={severity} label={severity} />
      <p>
        {text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece))}{" "}
        {source && <PlaceLink source={source} />}
      </p>
    </div>
  ));
}

/** The first page of a list, and a button that brings the next. */
export function Paged<Item>(props: {
  first: Page<Item>;
  load: (offset: number) => Promise<Page<Item>>;
  children: (item: Item, index: number) => ReactNode;
}): ReactNode {
  const [later, setLater] = useState<Item[]>([]);
  const items = [...props.first.items, ...later];
  const left = props.first.total - items.length;
  const loadNext = () => props.load(items.length).then((page) => setLater([...later, ...page.items]), reportFailure);
  return (
    <>
      {items.map(props.children)}
      {left > 0 && (
        <button className="link more" onClick={() => void loadNext()}>
          Show more ({left.toLocaleString("en")} left)
        </button>
      )}
    </>
  );
}
