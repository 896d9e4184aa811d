/** What a command would draw in a terminal, laid out for the page. */

import { type ReactNode, useState } from "react";
import type { Block } from "../engine/protocol";
import { Message } from "./Message";

/** A long table grows by this many rows at a time. */
const PAGE = 300;

function Table({
  head,
  body,
  aligns,
  label,
}: Extract<Block, { kind: "table" }>["content"] & { label: string }): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const cell = (text: string, column: number, isHead: boolean): ReactNode => {
    const Tag = isHead && text ? "th" : "td";
    const className = aligns[column] === "center" && /^[WLe]$/.test(text) ? `prefers-${text}` : aligns[column];
    return (
      <Tag key={column} className={className}>
        {text.replaceAll(" >> ", " ≫ ")}
      </Tag>
    );
  };
  const rows = (all: string[][], isHead: boolean): ReactNode =>
    all.map((row, at) => <tr key={at}>{row.map((text, column) => cell(text, column, isHead))}</tr>);
  return (
    <div className="scroll" tabIndex={0} role="group" aria-label={label}>
      <table className="plain">
        <thead>{rows(head, true)}</thead>
        <tbody>{rows(body.slice(0, shown), false)}</tbody>
      </table>
      {body.length > shown && (
        <button onClick={() => setShown(shown + PAGE)}>Show more of these {body.length.toLocaleString()} rows</button>
      )}
    </div>
  );
}

export function Blocks({ blocks, reword }: { blocks: Block[]; reword?: (text: string) => string }): ReactNode {
  const shown: Block[] = reword
    ? JSON.parse(JSON.stringify(blocks), (_, own) => (typeof own === "string" ? reword(own) : own))
    : blocks;
  return shown.map((block, at) => {
    switch (block.kind) {
      case "heading":
        return (
          <h3 key={at}>
            <Message text={block.content} />
          </h3>
        );
      case "text":
        return (
          <p key={at}>
            <Message text={block.content} />
          </p>
        );
      case "verbatim":
        return <pre key={at}>{block.content}</pre>;
      case "table":
        return (
          <Table
            key={at}
            {...block.content}
            label={`Table of ${block.content.head[0].filter(Boolean).slice(0, 3).join(", ")}`}
          />
        );
      case "gap":
        return null;
    }
  });
}
