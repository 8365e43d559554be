// Two runs side by side, from the first place where they part.
import type { ReactNode } from "react";
import type { ComparisonView, DifferenceView } from "../view";
import { Icon, IconButton, Notes, Paged } from "./controls";
import { act, ask } from "./host";
import { Words } from "./Value";

const PARTIAL = "A run is still in progress, and is compared as far as it has got.";
const NOT_COMPARED = "Ids, times, token counts and the order of sets are not compared.";

export function Comparison({ view: { names, isPartial, differences, steps } }: { view: ComparisonView }): ReactNode {
  const heads = (
    <div className="sides names">
      {names.map((name, side) => (
        <b key={side}>{name}</b>
      ))}
    </div>
  );
  return (
    <>
      <header className="bar">
        <Icon name="git-compare" />
        <h1>Compare Runs</h1>
        <IconButton icon="close" label="Back to the recording" onClick={() => act("endComparison", null)} />
      </header>
      <div className="comparison" role="group" aria-label="Comparison" tabIndex={0}>
        {heads}
        {isPartial && <Notes notes={[{ severity: "info", text: PARTIAL }]} />}
        {differences.total === 0 && (
          <Notes
            notes={[{ severity: "info", text: `The runs are the same${isPartial ? " so far" : ""}. ${NOT_COMPARED}` }]}
          />
        )}
        <Paged first={differences} load={(offset) => ask("differences", offset)}>
          {(difference, index) => (
            <div key={index}>
              {index < 2 && <h2>{index === 0 ? "First difference" : "Later differences, which may follow from it"}</h2>}
              <Difference difference={difference} />
            </div>
          )}
        </Paged>
        {steps.total > 0 && <h2>Supersteps</h2>}
        <Paged first={steps} load={(offset) => ask("stepPairs", offset)}>
          {({ sides, differs }, index) => (
            <div key={index} className={differs ? "sides pair differs" : "sides pair"}>
              <span>{sides[0]}</span>
              <span>
                {sides[1]} {differs && <Icon name="diff-modified" label="differs" />}
              </span>
            </div>
          )}
        </Paged>
      </div>
    </>
  );
}

function Difference({ difference: { place, at, title, sides } }: { difference: DifferenceView }) {
  return (
    <section className="difference">
      <p>
        {at ? (
          <button className="link" onClick={() => act("endComparison", at)}>
            {place}
          </button>
        ) : (
          place
        )}
        : {title}
      </p>
      <div className="sides tree">
        {sides.map((spans, side) => (
          <p key={side}>
            <Words spans={spans} />
          </p>
        ))}
      </div>
    </section>
  );
}
