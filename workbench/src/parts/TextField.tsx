import type { ClipboardEventHandler, ReactNode } from "react";

interface Props {
  label: string;
  placeholder?: string;
  value: string;
  onChange: (text: string) => void;
  onPaste?: ClipboardEventHandler;
}

/** A field for lines of forms, which the browser must not correct. */
export function TextField({ label, onChange, ...props }: Props): ReactNode {
  return (
    <label className="field">
      {label}
      <textarea
        rows={5}
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        {...props}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}
