import { type ChangeEvent, type ReactNode, useRef } from "react";

interface Props {
  multiple?: boolean;
  onFiles: (files: File[]) => void;
  children: ReactNode;
}

/** A button that opens the chooser of files. */
export function FileButton({ multiple, onFiles, children }: Props): ReactNode {
  const chooser = useRef<HTMLInputElement>(null);
  const choose = ({ target }: ChangeEvent<HTMLInputElement>): void => {
    if (target.files?.length) onFiles([...target.files]);
    target.value = "";
  };
  return (
    <>
      <button onClick={() => chooser.current?.click()}>{children}</button>
      <input ref={chooser} type="file" hidden multiple={multiple} onChange={choose} />
    </>
  );
}
