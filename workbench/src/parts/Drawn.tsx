/** Figures and tableaux that the engine drew. This is the page's only markup from outside React: the engine escapes all names. */

import type { ReactNode } from "react";
import type { MemoryFile } from "../engine/protocol";
import { Action } from "./Action";
import { download, png, textIn } from "./files";

export function Drawn({ file, label }: { file: MemoryFile; label: string }): ReactNode {
  const className = `scroll ${file.name.endsWith(".svg") ? "drawing" : "typeset"}`;
  return (
    <div
      className={className}
      tabIndex={0}
      role="group"
      aria-label={label}
      dangerouslySetInnerHTML={{ __html: textIn(file) }}
    />
  );
}

export function Figure({ file, caption }: { file: MemoryFile; caption: string }): ReactNode {
  const savePng = async (): Promise<void> =>
    download({ name: file.name.replace(/svg$/, "png"), content: await png(file) });
  return (
    <figure>
      <Drawn file={file} label={caption} />
      <figcaption>
        {caption}{" "}
        <button className="link" onClick={() => download(file)}>
          Save as SVG
        </button>{" "}
        <Action className="link" act={savePng}>
          Save as PNG
        </Action>
      </figcaption>
    </figure>
  );
}
