import type { KeyboardEvent, ReactNode } from "react";

interface TabsProps<Name extends string> {
  names: Name[];
  chosen: Name;
  onChoose: (name: Name) => void;
  /** Shown at the end of the row of tabs. */
  aside: ReactNode;
  children: ReactNode;
}

export function Tabs<Name extends string>({ names, chosen, onChoose, aside, children }: TabsProps<Name>): ReactNode {
  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!offset) return;
    const index = (names.indexOf(chosen) + offset + names.length) % names.length;
    onChoose(names[index]!);
    event.currentTarget.querySelectorAll("button")[index]?.focus();
  }
  return (
    <div className="tabs">
      <div className="bar">
        <div role="tablist" aria-label="Views of the superstep" onKeyDown={onKeyDown}>
          {names.map((name) => (
            <button
              key={name}
              id={`tab-${name}`}
              role="tab"
              aria-selected={name === chosen}
              tabIndex={name === chosen ? 0 : -1}
              onClick={() => onChoose(name)}
            >
              {name}
            </button>
          ))}
        </div>
        {aside}
      </div>
      <div key={chosen} role="tabpanel" aria-labelledby={`tab-${chosen}`} tabIndex={0}>
        {children}
      </div>
    </div>
  );
}
