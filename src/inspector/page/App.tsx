import type { ReactNode } from "react";
import type { NoticeView } from "../view";
import { Comparison } from "./Comparison";
import { Icon, IconButton } from "./controls";
import { dismissFailure, useFailure, useView } from "./host";
import { Preview } from "./Preview";
import { Run } from "./Run";

export function App(): ReactNode {
  const view = useView();
  const failure = useFailure();
  return (
    <main>
      {failure && (
        <div className="note error banner" role="alert">
          <Icon name="error" />
          <p>{failure}</p>
          <IconButton icon="close" label="Dismiss" onClick={dismissFailure} />
        </div>
      )}
      {view?.kind === "run" && <Run view={view} />}
      {view?.kind === "comparison" && <Comparison key={view.id} view={view} />}
      {view?.kind === "preview" && <Preview view={view} />}
      {view?.kind === "notice" && <Notice view={view} />}
    </main>
  );
}

function Notice({ view }: { view: NoticeView }): ReactNode {
  return (
    <div className="notice" role={view.severity === "error" ? "alert" : "status"}>
      <Icon name={view.severity === "error" ? "error" : "type-hierarchy-sub"} />
      <h1>{view.title}</h1>
      {view.advice.map((text, index) => (
        <p key={index}>{text}</p>
      ))}
    </div>
  );
}
